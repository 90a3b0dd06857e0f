#include "agent/hotspot/zgc.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/hotspot.h"
#include "agent/os/cpu.h"

enum {
    WORD = sizeof(uintptr_t),
    ADDRESSES_PER_HEAP_BYTE = 16,
    REMAPPED_VIEW = 4, /* in units of the offsets' range; without generations each colour is a view of the heap */
    EPOCH_SHIFT = 12,  /* with them, one of four bits from here is set, and the address lies just above it */
    YOUNG_EPOCH = 1,   /* the bits of that one's index, each of which flips when its generation moves */
    OLD_EPOCH = 2,
    IN_OLD_BITS = 0x30, /* both are set in a reference from one old object to another */
    ENTRY_OFFSET_BITS = 45,
    USERS_FROM_END_BYTES = 48, /* of a forwarding, in every generational ZGC; JDK 27 no longer exports it */
};

enum generation { YOUNG, OLD, GENERATION_COUNT };

static struct {
    uintptr_t used, committed, partition_count; /* there may be a copy of the two for each NUMA node */
    bool follows;
    uintptr_t bad_mask, good_mask, shift; /* the addresses of the current values */
    uintptr_t last_good_mask, offset_mask, granules;
    uintptr_t pages, forwardings[GENERATION_COUNT]; /* each has a pointer for every granule */
    uintptr_t page_type, page_start, page_top, large_type;
    uintptr_t forwarding_start, forwarding_shift, forwarding_users, forwarding_length, forwarding_entries;
} at;

/* JDK 21 keeps the ZGC without generations under names that start with X. */
static bool is_x(void)
{
    return !gc_traits.is_generational && vm_size(NULL, "XHeap") != VM_ABSENT;
}

#define NAMED(name) (is_x() ? "X" name : "Z" name)
#define GLOBAL(name) (is_x() ? "XGlobalsForVMStructs::_X" name : "ZGlobalsForVMStructs::_Z" name)

void zgc_open_usage(struct vm_lookup *lookup)
{
    uintptr_t allocator = heap_shape.object + vm_field(lookup, NAMED("CollectedHeap::_heap")) +
                          vm_field(lookup, NAMED("Heap::_page_allocator"));
    const uintptr_t partitions = vm_field(NULL, "ZPageAllocator::_partitions");
    at.partition_count = partitions == VM_ABSENT ? 1 : vm_static_u32(lookup, "ZNUMA::_count");
    if (partitions != VM_ABSENT && !lookup->missing)
        allocator = peek_word(allocator + partitions + vm_field(lookup, "ZPerNUMAZPartition::_addr"));
    at.used = allocator + vm_field(lookup, NAMED("PageAllocator::_used|ZPartition::_used"));
    const uintptr_t physical = vm_field(NULL, "ZPageAllocator::_physical");
    at.committed =
        allocator + (physical == VM_ABSENT ? 0 : physical) +
        vm_field(lookup, NAMED("PageAllocator::_capacity|ZPartition::_capacity|ZPhysicalMemoryManager::_capacity"));
}

void zgc_read_usage(struct heap_usage *usage)
{
    enum { PARTITION_STRIDE_BYTES = 4096 };
    usage->all.used_bytes = usage->all.committed_bytes = 0;
    for (uintptr_t i = 0; i < at.partition_count; i++) {
        usage->all.used_bytes += peek_word(at.used + i * PARTITION_STRIDE_BYTES);
        usage->all.committed_bytes += peek_word(at.committed + i * PARTITION_STRIDE_BYTES);
    }
    /* The old generation changes only in a cycle, which updates its counter. The rest is young. */
    const uint64_t old_bytes = counter_read(COUNTER_OLD_USED_BYTES);
    if (!gc_traits.is_generational || old_bytes == UNKNOWN)
        return;
    usage->old.used_bytes = usage->old.committed_bytes = least(old_bytes, usage->all.used_bytes);
    usage->eden.used_bytes = usage->all.used_bytes - usage->old.used_bytes;
    usage->eden.committed_bytes = excess(usage->all.committed_bytes, usage->old.used_bytes);
}

/* JDK 11 sets aside a small page for each worker and a medium one. Later versions move objects in place instead. */
uint64_t zgc_reserve_bytes(void)
{
    if (gc_traits.layout != LAYOUT_Z || !jdk.zgc_keeps_reserve)
        return 0;
    return most(vm_flag_u32("ParallelGCThreads"), vm_flag_u32("ConcGCThreads")) * Z_GRANULE_BYTES + MIB(32);
}

static uintptr_t global_address(struct vm_lookup *lookup, const char *query)
{
    const uintptr_t globals = vm_static_word(lookup, NAMED("GlobalsForVMStructs::_instance_p"));
    const uintptr_t offset = vm_field(lookup, query);
    return lookup->missing ? 0 : peek_word(globals + offset);
}

/* The generations are not exported. Each lies in the heap's object, and starts with its number, the addresses of the
 * page allocator and the page table, and a map that is no longer than that table. */
static void find_generations(struct vm_lookup *lookup, uintptr_t heap, uintptr_t page_table)
{
    const uintptr_t allocator = heap + vm_field(lookup, "ZHeap::_page_allocator");
    const uintptr_t end = heap + vm_size(lookup, "ZHeap");
    for (uintptr_t it = heap; !lookup->missing && it + 5 * WORD <= end; it += WORD) {
        if (peek_u8(it) < GENERATION_COUNT && peek_word(it + WORD) == allocator &&
            peek_word(it + 2 * WORD) == page_table && peek_word(it + 3 * WORD) <= peek_word(page_table)) {
            at.granules = peek_word(it + 3 * WORD);
            at.forwardings[peek_u8(it)] = peek_word(it + 4 * WORD);
        }
    }
}

static bool open_tables(void)
{
    struct vm_lookup lookup = {0};
    const uintptr_t heap = heap_shape.object + vm_field(&lookup, NAMED("CollectedHeap::_heap"));
    const uintptr_t page_table = heap + vm_field(&lookup, NAMED("Heap::_page_table"));
    const uintptr_t map = vm_field(&lookup, NAMED("GranuleMapForPageTable::_map"));
    const uintptr_t start = vm_field(&lookup, NAMED("VirtualMemory::_start"));
    const uintptr_t offset_mask = global_address(&lookup, GLOBAL("AddressOffsetMask"));
    at.good_mask =
        global_address(&lookup, gc_traits.is_generational ? GLOBAL("PointerLoadGoodMask") : GLOBAL("AddressGoodMask"));
    at.page_type = vm_field(&lookup, NAMED("Page::_type"));
    at.page_start = vm_field(&lookup, NAMED("Page::_virtual")) + start;
    at.page_top = vm_field(&lookup, NAMED("Page::_top"));
    at.large_type = vm_constant(&lookup, gc_traits.is_generational ? "ZPageType::large" : NAMED("PageTypeLarge"));
    at.forwarding_start = vm_field(&lookup, NAMED("Forwarding::_virtual")) + start;
    at.forwarding_shift = vm_field(&lookup, NAMED("Forwarding::_object_alignment_shift"));
    at.forwarding_length = vm_field(&lookup, NAMED("Forwarding::_entries"));
    at.forwarding_entries = vm_size(&lookup, NAMED("Forwarding"));
    at.forwarding_users = vm_field(gc_traits.is_generational ? NULL : &lookup, NAMED("Forwarding::_ref_count"));
    if (at.forwarding_users == VM_ABSENT)
        at.forwarding_users = at.forwarding_entries - USERS_FROM_END_BYTES;
    const uintptr_t table = gc_traits.is_generational ? 0 : vm_field(&lookup, NAMED("Heap::_forwarding_table"));
    if (lookup.missing || !offset_mask || !at.good_mask)
        return false;
    at.offset_mask = peek_word(offset_mask);
    at.last_good_mask = peek_word(at.good_mask);
    at.pages = peek_word(page_table + map);
    at.granules = peek_word(page_table);
    if (gc_traits.is_generational)
        find_generations(&lookup, heap, page_table);
    else
        at.forwardings[YOUNG] = at.forwardings[OLD] = peek_word(heap + table + map);
    return at.forwardings[YOUNG] && at.forwardings[OLD];
}

void zgc_open(struct vm_lookup *lookup, uintptr_t an_object)
{
    at.bad_mask =
        global_address(lookup, gc_traits.is_generational ? GLOBAL("PointerLoadBadMask") : GLOBAL("AddressBadMask"));
    at.shift = gc_traits.is_generational ? global_address(lookup, GLOBAL("PointerLoadShift")) : 0;
    at.follows = !lookup->missing && open_tables();
    if (!at.follows)
        return;
    heap_shape.low = gc_traits.is_generational ? an_object & ~at.offset_mask : REMAPPED_VIEW * (at.offset_mask + 1);
    heap_shape.high =
        heap_shape.low + least(ADDRESSES_PER_HEAP_BYTE * heap_shape.max_bytes, at.granules * Z_GRANULE_BYTES);
    heap_shape.span_count = (heap_shape.high - heap_shape.low) / Z_GRANULE_BYTES;
}

bool zgc_masks_agree(void)
{
    if (!at.follows)
        return true;
    const uintptr_t colours = 0xFU * (gc_traits.is_generational ? 1U << EPOCH_SHIFT : at.offset_mask + 1);
    return (peek_word(at.good_mask) ^ peek_word(at.bad_mask)) == colours;
}

uintptr_t zgc_address_if_good(uintptr_t reference)
{
    if (!at.bad_mask)
        return reference;
    if (reference & peek_word(at.bad_mask))
        return 0;
    return at.shift ? reference >> peek_word(at.shift) : reference;
}

bool zgc_began_to_move(void)
{
    if (!at.follows)
        return false;
    const uintptr_t before = at.last_good_mask;
    at.last_good_mask = peek_word(at.good_mask);
    return at.last_good_mask != before && (gc_traits.is_generational || at.last_good_mask == heap_shape.low);
}

static uintptr_t of_granule(uintptr_t map, uintptr_t address)
{
    const uintptr_t offset = address - heap_shape.low;
    return offset < heap_shape.high - heap_shape.low ? peek_word(map + WORD * (offset / Z_GRANULE_BYTES)) : 0;
}

/* Thomas Wang's integer hash, by which ZGC places the entries. */
static uint32_t scatter(uint32_t index)
{
    index = (index << 15U) - index - 1;
    index = (index ^ index >> 12U) * 5;
    index = (index ^ index >> 4U) * 2057;
    return index ^ index >> 16U;
}

/* From the lowest bit up, an entry has a 1, the new offset, and the object's index in its old page. */
static uintptr_t moved_in(enum generation generation, uintptr_t address)
{
    const uintptr_t forwarding = of_granule(at.forwardings[generation], address);
    if (!forwarding)
        return 0;
    const uintptr_t within = address - heap_shape.low - peek_word(forwarding + at.forwarding_start);
    const uintptr_t index = within >> peek_word(forwarding + at.forwarding_shift) % 64;
    const uintptr_t length = least(peek_word(forwarding + at.forwarding_length), Z_GRANULE_BYTES);
    for (uintptr_t slot = scatter((uint32_t)index), left = length; left > 0; slot++, left--) {
        const uintptr_t entry = peek_word(forwarding + at.forwarding_entries + WORD * (slot & (length - 1)));
        if (entry % 2 == 0)
            break;
        if (entry >> (ENTRY_OFFSET_BITS + 1) == index)
            return heap_shape.low + (entry >> 1U & at.offset_mask);
    }
    return 0;
}

static uintptr_t after_moves_in(enum generation generation, uintptr_t address)
{
    const uintptr_t moved_to = moved_in(generation, address);
    return moved_to ? moved_to : address;
}

static uint32_t epoch_of(uintptr_t colour)
{
    return (uint32_t)__builtin_ctzl((CPU_ZGC_INVERTS_EPOCHS ? ~colour : colour) >> EPOCH_SHIFT);
}

uintptr_t zgc_follow(uintptr_t reference)
{
    if (!at.follows)
        return reference;
    if (zgc_is_null(reference))
        return 0;
    const uintptr_t good_mask = peek_word(at.good_mask);
    if (!gc_traits.is_generational) {
        const uintptr_t address = heap_shape.low + (reference & at.offset_mask);
        return reference & (good_mask | heap_shape.low) ? address : after_moves_in(OLD, address);
    }
    const uintptr_t address = reference >> (EPOCH_SHIFT + 1 + (CPU_ZGC_INVERTS_EPOCHS ? 3 : epoch_of(reference) % 4));
    const uint32_t missed = epoch_of(reference) ^ epoch_of(good_mask);
    if (missed == 0)
        return address;
    const bool is_young = missed == YOUNG_EPOCH || (missed != OLD_EPOCH && (reference & IN_OLD_BITS) != IN_OLD_BITS &&
                                                    of_granule(at.forwardings[YOUNG], address));
    return after_moves_in(is_young ? YOUNG : OLD, address);
}

uintptr_t zgc_follow_guess(uintptr_t word)
{
    const uintptr_t colour = gc_traits.is_generational ? word >> EPOCH_SHIFT & 0xFU : word / (at.offset_mask + 1);
    return colour > 0 && colour <= (gc_traits.is_generational ? 0xFU : REMAPPED_VIEW) ? zgc_follow(word) : 0;
}

uintptr_t zgc_moved_to(uintptr_t address)
{
    if (!gc_traits.is_generational)
        return 0;
    const uintptr_t moved_to = moved_in(YOUNG, address);
    return moved_to ? moved_to : moved_in(OLD, address);
}

/* A page is let go by its last user when all its objects have moved. */
bool zgc_is_moving(void)
{
    for (uintptr_t address = heap_shape.low; address < heap_shape.high; address += Z_GRANULE_BYTES) {
        for (enum generation generation = YOUNG; generation < GENERATION_COUNT; generation++) {
            const uintptr_t forwarding = of_granule(at.forwardings[generation], address);
            if (forwarding && peek_u32(forwarding + at.forwarding_users) != 0)
                return true;
        }
    }
    return false;
}

struct span zgc_page_at(uintptr_t address)
{
    const uintptr_t page = of_granule(at.pages, address);
    if (!page)
        return (struct span){0};
    return (struct span){heap_shape.low + peek_word(page + at.page_start),
                         heap_shape.low + peek_word(page + at.page_top),
                         peek_u8(page + at.page_type) == at.large_type ? OOMEN__REGION_KIND__REGION_HUMONGOUS
                                                                       : OOMEN__REGION_KIND__REGION_REGULAR};
}
