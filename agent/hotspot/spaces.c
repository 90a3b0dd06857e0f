#include "agent/hotspot/spaces.h"

#include "agent/hotspot/zgc.h"

#include <string.h>

enum generation_space { OLD, EDEN, FROM, TO, SPACE_COUNT };
enum { TAG_COUNT = 64, WORD = sizeof(uintptr_t), SERIAL_GRAIN_BYTES = 64 * 1024, PARALLEL_GRAIN_BYTES = 512 * 1024 };

static struct {
    uintptr_t collections;
    uint64_t survivor_limit_bytes; /* when the young generation is at its largest; 0 if they keep their size */
    uintptr_t bottom, top, end;    /* of a space or a region */

    uintptr_t spaces[SPACE_COUNT]; /* where each is pointed to: from and to swap */
    uint64_t young_limit_bytes, old_limit_bytes;

    uintptr_t regions, tag;
    uint8_t kinds[TAG_COUNT];
    uint32_t continues_tag;
    uintptr_t eden_used, survivor_used, old_used, eden_committed, survivor_committed, old_committed;

    uintptr_t committed;
} at;

static void open_serial(struct vm_lookup *lookup)
{
    const uintptr_t pair = vm_field(NULL, "GenCollectedHeap::_gens");
    const uintptr_t young_at =
        pair != VM_ABSENT ? pair : vm_field(lookup, "SerialHeap::_young_gen|GenCollectedHeap::_young_gen");
    const uintptr_t old_at =
        pair != VM_ABSENT ? pair + WORD : vm_field(lookup, "SerialHeap::_old_gen|GenCollectedHeap::_old_gen");
    const uintptr_t reserved = vm_field(lookup, "Generation::_reserved");
    if (lookup->missing)
        return;
    const uintptr_t young = peek_word(heap_shape.object + young_at);
    const uintptr_t old = peek_word(heap_shape.object + old_at);
    at.spaces[OLD] = old + vm_field(lookup, "TenuredGeneration::_the_space|OneContigSpaceCardGeneration::_the_space");
    at.spaces[EDEN] = young + vm_field(lookup, "DefNewGeneration::_eden_space");
    at.spaces[FROM] = young + vm_field(lookup, "DefNewGeneration::_from_space");
    at.spaces[TO] = young + vm_field(lookup, "DefNewGeneration::_to_space");
    at.bottom = vm_field(lookup, "ContiguousSpace::_bottom|Space::_bottom");
    at.end = vm_field(lookup, "ContiguousSpace::_end|Space::_end");
    at.top = vm_field(lookup, "ContiguousSpace::_top");
    at.young_limit_bytes = WORD * peek_word(young + reserved + WORD);
    at.old_limit_bytes = WORD * peek_word(old + reserved + WORD);
    at.survivor_limit_bytes =
        most(rounded_down(at.young_limit_bytes / (vm_flag_u32("SurvivorRatio") + 2ULL), SERIAL_GRAIN_BYTES),
             SERIAL_GRAIN_BYTES);
}

static void open_parallel(struct vm_lookup *lookup)
{
    const uintptr_t young_at = vm_member(lookup, "ParallelScavengeHeap::_young_gen", heap_shape.object);
    const uintptr_t old_at = vm_member(lookup, "ParallelScavengeHeap::_old_gen", heap_shape.object);
    if (lookup->missing)
        return;
    const uintptr_t young = peek_word(young_at);
    const uintptr_t old = peek_word(old_at);
    at.spaces[OLD] = old + vm_field(lookup, "PSOldGen::_object_space");
    at.spaces[EDEN] = young + vm_field(lookup, "PSYoungGen::_eden_space");
    at.spaces[FROM] = young + vm_field(lookup, "PSYoungGen::_from_space");
    at.spaces[TO] = young + vm_field(lookup, "PSYoungGen::_to_space");
    at.bottom = vm_field(lookup, "MutableSpace::_bottom|ImmutableSpace::_bottom");
    at.end = vm_field(lookup, "MutableSpace::_end|ImmutableSpace::_end");
    at.top = vm_field(lookup, "MutableSpace::_top");
    const uintptr_t young_limit = vm_field(lookup, "PSYoungGen::_max_gen_size");
    const uintptr_t old_limit = vm_field(lookup, "PSOldGen::_max_gen_size");
    if (lookup->missing)
        return;
    at.young_limit_bytes = peek_word(young + young_limit);
    at.old_limit_bytes = peek_word(old + old_limit);
    if (vm_flag_is_on("UseAdaptiveSizePolicy"))
        at.survivor_limit_bytes =
            rounded_down(at.young_limit_bytes / most(vm_flag_u32("MinSurvivorRatio"), 1), PARALLEL_GRAIN_BYTES);
}

static uintptr_t region(size_t index)
{
    return peek_word(at.regions + WORD * index);
}

/* JDK 8 does not export a region's tag. It is the one field that is a tag in every region, and 0 in the empty ones. */
static void probe_g1_tag(struct vm_lookup *lookup)
{
    const uintptr_t region_size_bytes = vm_size(lookup, "HeapRegion");
    size_t candidates = 0;
    for (uintptr_t offset = 0; !lookup->missing && offset < region_size_bytes; offset += sizeof(uint32_t)) {
        bool fits = true;
        bool has_eden = false;
        for (size_t i = 0; fits && i < heap_shape.span_count; i++) {
            if (!region(i))
                continue;
            const uint32_t tag = peek_u32(region(i) + offset);
            const bool empty = peek_word(region(i) + at.top) == peek_word(region(i) + at.bottom);
            fits = tag < TAG_COUNT && at.kinds[tag] && (tag == 0) == empty;
            has_eden = has_eden || (fits && at.kinds[tag] == OOMEN__REGION_KIND__REGION_EDEN);
        }
        if (fits && has_eden && candidates++ == 0)
            at.tag = offset;
    }
    if (candidates != 1 && !lookup->missing)
        lookup->missing = "HeapRegion::_type";
}

static void name_g1_tags(void)
{
    /* The fallbacks are those of JDK 8, which exports none. */
    const uintptr_t starts =
        vm_constant(NULL, "G1HeapRegionType::StartsHumongousTag|HeapRegionType::StartsHumongousTag");
    const uintptr_t old = vm_constant(NULL, "G1HeapRegionType::OldMask|HeapRegionType::OldMask");
    const uintptr_t archive = vm_constant(NULL, "HeapRegionType::ArchiveMask");
    at.continues_tag = starts < TAG_COUNT - 1 ? (uint32_t)starts + 1 : 5;
    at.kinds[0] = OOMEN__REGION_KIND__REGION_FREE;
    at.kinds[2] = OOMEN__REGION_KIND__REGION_EDEN;
    at.kinds[3] = OOMEN__REGION_KIND__REGION_SURVIVOR;
    at.kinds[at.continues_tag - 1] = at.kinds[at.continues_tag] = OOMEN__REGION_KIND__REGION_HUMONGOUS;
    at.kinds[old < TAG_COUNT ? old : 8] = OOMEN__REGION_KIND__REGION_OLD;
    for (uintptr_t tag = archive; tag < TAG_COUNT; tag++)
        at.kinds[tag] = OOMEN__REGION_KIND__REGION_ARCHIVE;
}

static void open_g1(struct vm_lookup *lookup)
{
    const uintptr_t table = heap_shape.object + vm_field(lookup, "G1CollectedHeap::_hrm") +
                            vm_field(lookup, "G1HeapRegionManager::_regions|HeapRegionManager::_regions");
    const uintptr_t base = vm_field(lookup, "G1HeapRegionTable::_base");
    const uintptr_t length = vm_field(lookup, "G1HeapRegionTable::_length");
    const uintptr_t monitor_at = vm_field(lookup, "G1CollectedHeap::_monitoring_support|G1CollectedHeap::_g1mm");
    at.bottom = vm_field(lookup, "G1HeapRegion::_bottom|HeapRegion::_bottom|Space::_bottom");
    at.top =
        vm_field(lookup, "G1HeapRegion::_top|HeapRegion::_top|G1ContiguousSpace::_top|G1OffsetTableContigSpace::_top");
    at.tag = vm_field(NULL, "G1HeapRegion::_type|HeapRegion::_type");
    heap_shape.region_bytes = vm_static_word(lookup, "G1HeapRegion::GrainBytes|HeapRegion::GrainBytes");
    if (lookup->missing)
        return;
    at.regions = peek_word(table + base);
    heap_shape.span_count = peek_word(table + length);
    const uintptr_t monitor = peek_word(heap_shape.object + monitor_at);
    at.eden_committed =
        monitor + vm_field(lookup, "G1MonitoringSupport::_eden_space_committed|G1MonitoringSupport::_eden_committed");
    at.survivor_committed =
        monitor +
        vm_field(lookup, "G1MonitoringSupport::_survivor_space_committed|G1MonitoringSupport::_survivor_committed");
    at.old_committed =
        monitor + vm_field(lookup, "G1MonitoringSupport::_old_gen_committed|G1MonitoringSupport::_old_committed");
    at.eden_used = monitor + vm_field(lookup, "G1MonitoringSupport::_eden_space_used|G1MonitoringSupport::_eden_used");
    at.survivor_used =
        monitor + vm_field(lookup, "G1MonitoringSupport::_survivor_space_used|G1MonitoringSupport::_survivor_used");
    at.old_used = monitor + vm_field(lookup, "G1MonitoringSupport::_old_gen_used|G1MonitoringSupport::_old_used");
    name_g1_tags();
    if (at.tag == VM_ABSENT)
        probe_g1_tag(lookup);
}

static void open_shenandoah(struct vm_lookup *lookup)
{
    static const struct {
        const char *state;
        Oomen__RegionKind kind;
    } states[] = {
        {"ShenandoahHeapRegion::_empty_committed", OOMEN__REGION_KIND__REGION_FREE},
        {"ShenandoahHeapRegion::_regular", OOMEN__REGION_KIND__REGION_REGULAR},
        {"ShenandoahHeapRegion::_pinned", OOMEN__REGION_KIND__REGION_REGULAR},
        {"ShenandoahHeapRegion::_humongous_start", OOMEN__REGION_KIND__REGION_HUMONGOUS},
        {"ShenandoahHeapRegion::_pinned_humongous_start", OOMEN__REGION_KIND__REGION_HUMONGOUS},
        {"ShenandoahHeapRegion::_humongous_cont", OOMEN__REGION_KIND__REGION_HUMONGOUS},
        {"ShenandoahHeapRegion::_cset", OOMEN__REGION_KIND__REGION_COLLECTION_SET},
        {"ShenandoahHeapRegion::_pinned_cset", OOMEN__REGION_KIND__REGION_COLLECTION_SET},
        {"ShenandoahHeapRegion::_trash", OOMEN__REGION_KIND__REGION_TRASH},
    };
    for (size_t i = 0; i < COUNT_OF(states); i++)
        at.kinds[vm_constant(lookup, states[i].state) % TAG_COUNT] = (uint8_t)states[i].kind;
    at.continues_tag = (uint32_t)vm_constant(lookup, "ShenandoahHeapRegion::_humongous_cont");
    at.bottom = vm_field(lookup, "ShenandoahHeapRegion::_bottom");
    at.top = vm_field(lookup, "ShenandoahHeapRegion::_top");
    at.tag = vm_field(lookup, "ShenandoahHeapRegion::_state");
    at.committed = heap_shape.object + vm_field(lookup, "ShenandoahHeap::_committed");
    heap_shape.region_bytes = vm_static_word(lookup, "ShenandoahHeapRegion::RegionSizeBytes");
    const uintptr_t regions = vm_field(lookup, "ShenandoahHeap::_regions");
    const uintptr_t count = vm_field(lookup, "ShenandoahHeap::_num_regions");
    if (lookup->missing)
        return;
    at.regions = peek_word(heap_shape.object + regions);
    heap_shape.span_count = peek_word(heap_shape.object + count);
}

void spaces_open(struct vm_lookup *lookup)
{
    static void (*const openers[])(struct vm_lookup *) = {[LAYOUT_SERIAL] = open_serial,
                                                          [LAYOUT_PARALLEL] = open_parallel,
                                                          [LAYOUT_G1] = open_g1,
                                                          [LAYOUT_SHENANDOAH] = open_shenandoah,
                                                          [LAYOUT_Z] = zgc_open_usage};
    heap_shape.object = vm_static_word(lookup, "Universe::_collectedHeap");
    heap_shape.max_bytes = vm_flag_u64("MaxHeapSize");
    at.collections = heap_shape.object + vm_field(lookup, "CollectedHeap::_total_collections");
    const uintptr_t reserved = heap_shape.object + vm_field(lookup, "CollectedHeap::_reserved");
    if (!openers[gc_traits.layout])
        lookup->missing = "it does not know this collector";
    if (lookup->missing)
        return;
    if (gc_traits.layout != LAYOUT_Z) {
        heap_shape.low = peek_word(reserved);
        heap_shape.high = heap_shape.low + WORD * peek_word(reserved + WORD);
        heap_shape.span_count = SPACE_COUNT;
    }
    openers[gc_traits.layout](lookup);
}

static inline struct span region_span(size_t index)
{
    const uintptr_t it = region(index);
    if (!it)
        return (struct span){0};
    const uint32_t tag = peek_u32(it + at.tag) % TAG_COUNT;
    const uintptr_t bottom = heap_shape.low + index * heap_shape.region_bytes;
    /* On JDK 8 the top of a humongous object's first region is the object's end. */
    const uintptr_t top = clamped(peek_word(it + at.top), bottom, bottom + heap_shape.region_bytes);
    return (struct span){bottom, top, at.kinds[tag], tag == at.continues_tag};
}

struct span spaces_span(size_t index)
{
    static const Oomen__RegionKind kinds[] = {OOMEN__REGION_KIND__REGION_OLD, OOMEN__REGION_KIND__REGION_EDEN,
                                              OOMEN__REGION_KIND__REGION_SURVIVOR, OOMEN__REGION_KIND__REGION_SURVIVOR};
    if (heap_shape.region_bytes)
        return region_span(index);
    if (gc_traits.layout == LAYOUT_Z) {
        const struct span page = zgc_page_at(heap_shape.low + index * Z_GRANULE_BYTES);
        return page.bottom == heap_shape.low + index * Z_GRANULE_BYTES ? page : (struct span){0};
    }
    const uintptr_t space = peek_word(at.spaces[index]);
    const uintptr_t bottom = peek_word(space + at.bottom);
    return (struct span){bottom, most(bottom, peek_word(space + at.top)), kinds[index], false};
}

struct span spaces_span_at(uintptr_t address)
{
    if (address < heap_shape.low || address >= heap_shape.high)
        return (struct span){0};
    if (gc_traits.layout == LAYOUT_Z)
        return zgc_page_at(address);
    if (heap_shape.region_bytes)
        return region_span((address - heap_shape.low) / heap_shape.region_bytes);
    for (size_t i = 0; i < SPACE_COUNT; i++) {
        const struct span span = spaces_span(i);
        if (address >= span.bottom && address < span.top)
            return span;
    }
    return (struct span){0};
}

static bool is_sound_region(size_t index)
{
    const struct span span = region_span(index);
    return !region(index) ||
           (peek_word(region(index) + at.bottom) == span.bottom &&
            (peek_word(region(index) + at.top) == span.top || span.kind == OOMEN__REGION_KIND__REGION_HUMONGOUS));
}

static bool is_sound_space(size_t index)
{
    const struct span span = spaces_span(index);
    const uintptr_t end = peek_word(peek_word(at.spaces[index]) + at.end);
    for (size_t other = 0; other < index; other++)
        if (spaces_span(other).bottom >= span.bottom && spaces_span(other).bottom < end)
            return false;
    return span.bottom >= heap_shape.low && span.top <= end && end <= heap_shape.high;
}

bool spaces_are_laid_out_soundly(void)
{
    for (size_t i = 0; i < heap_shape.span_count; i++)
        if (!(heap_shape.region_bytes ? is_sound_region(i) : is_sound_space(i)))
            return false;
    return true;
}

uint64_t spaces_humongous_waste_bytes(uint64_t size_bytes)
{
    return rounded_up(size_bytes, heap_shape.region_bytes ? heap_shape.region_bytes : Z_GRANULE_BYTES) - size_bytes;
}

bool spaces_are_evacuating(void)
{
    for (size_t i = 0; gc_traits.layout == LAYOUT_SHENANDOAH && i < heap_shape.span_count; i++)
        if (region_span(i).kind == OOMEN__REGION_KIND__REGION_COLLECTION_SET)
            return true;
    return gc_traits.layout == LAYOUT_Z && zgc_is_moving();
}

static void read_generations(struct heap_usage *usage)
{
    struct space_usage *const parts[SPACE_COUNT] = {&usage->old, &usage->eden, &usage->from, &usage->to};
    usage->all.used_bytes = usage->all.committed_bytes = 0;
    for (size_t i = 0; i < SPACE_COUNT; i++) {
        const struct span span = spaces_span(i);
        parts[i]->used_bytes = span.top - span.bottom;
        parts[i]->committed_bytes = excess(peek_word(peek_word(at.spaces[i]) + at.end), span.bottom);
        usage->all.used_bytes += parts[i]->used_bytes;
        usage->all.committed_bytes += i == TO ? 0 : parts[i]->committed_bytes; /* as the JVM counts it */
    }
    usage->old.limit_bytes = at.old_limit_bytes;
    usage->from.limit_bytes = usage->from.committed_bytes;
    usage->to.limit_bytes = usage->to.committed_bytes;
    if (gc_traits.layout == LAYOUT_SERIAL)
        usage->from.limit_bytes = usage->to.limit_bytes = at.survivor_limit_bytes;
    usage->eden.limit_bytes = excess(
        at.young_limit_bytes, gc_traits.eden_may_fill_young ? 0 : usage->from.limit_bytes + usage->to.limit_bytes);
}

static void read_regions(struct heap_usage *usage, span_visitor *visitor, void *argument)
{
    enum { AHEAD = 24, KIND_COUNT = OOMEN__REGION_KIND__REGION_TRASH + 1 };
    uint64_t bytes[KIND_COUNT] = {0};
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < heap_shape.span_count; i++) {
        if (i + AHEAD < heap_shape.span_count) {
            __builtin_prefetch((const void *)(region(i + AHEAD) + at.top));
            __builtin_prefetch((const void *)(region(i + AHEAD) + at.tag));
        }
        const struct span span = region_span(i);
        bytes[span.kind] += span.top - span.bottom;
        total_bytes += span.top - span.bottom;
        if (visitor)
            visitor(argument, i, &span);
    }
    usage->all.used_bytes = total_bytes;
    if (gc_traits.layout == LAYOUT_SHENANDOAH) {
        usage->all.committed_bytes = peek_word(at.committed);
        return;
    }
    const uint64_t eden_bytes = bytes[OOMEN__REGION_KIND__REGION_EDEN];
    const uint64_t survivor_bytes = bytes[OOMEN__REGION_KIND__REGION_SURVIVOR];
    usage->eden = (struct space_usage){eden_bytes, peek_word(at.eden_committed), UNKNOWN};
    usage->from = (struct space_usage){survivor_bytes, peek_word(at.survivor_committed), UNKNOWN};
    usage->old = (struct space_usage){total_bytes - eden_bytes - survivor_bytes, peek_word(at.old_committed),
                                      heap_shape.high - heap_shape.low};
    usage->all.committed_bytes = usage->eden.committed_bytes + usage->from.committed_bytes + usage->old.committed_bytes;
}

struct heap_usage spaces_usage(span_visitor *visitor, void *argument)
{
    struct heap_usage usage;
    memset(&usage, 0xFF, sizeof usage); /* all UNKNOWN */
    if (gc_traits.layout == LAYOUT_Z)
        zgc_read_usage(&usage);
    else if (heap_shape.region_bytes)
        read_regions(&usage, visitor, argument);
    else
        read_generations(&usage);
    return usage;
}

void spaces_used_roughly(uint64_t *used_bytes, uint64_t *old_used_bytes)
{
    enum { FEW_REGIONS = 512 };
    if (gc_traits.layout == LAYOUT_G1 && heap_shape.span_count > FEW_REGIONS) {
        *old_used_bytes = peek_word(at.old_used);
        *used_bytes = peek_word(at.eden_used) + peek_word(at.survivor_used) + *old_used_bytes;
        return;
    }
    const struct heap_usage usage = spaces_usage(NULL, NULL);
    *used_bytes = usage.all.used_bytes;
    *old_used_bytes = usage.old.used_bytes;
}

uint64_t spaces_heap_limit_bytes(const struct heap_usage *usage)
{
    if (usage->to.limit_bytes == UNKNOWN)
        return heap_shape.max_bytes;
    const uint64_t survivor_bytes = gc_traits.eden_may_fill_young ? SERIAL_GRAIN_BYTES
                                    : at.survivor_limit_bytes     ? at.survivor_limit_bytes
                                                                  : usage->to.limit_bytes;
    return most(at.young_limit_bytes + at.old_limit_bytes - survivor_bytes, usage->all.committed_bytes);
}

uint32_t spaces_collections(void)
{
    return peek_u32(at.collections);
}

/* Not exported, but the next field in every supported JDK. */
uint32_t spaces_full_collections(void)
{
    return peek_u32(at.collections + sizeof(uint32_t));
}
