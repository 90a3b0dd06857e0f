#include "agent/hotspot/code.h"

#include <string.h>

enum { SEGMENT_IS_FREE = 0xFF };

struct code_heap {
    enum code_heap_kind kind;
    uintptr_t memory, low, high; /* reserved */
    uintptr_t map;               /* a byte per segment: how many segments to step back towards its block's start */
    uint32_t segment_shift;
};

static struct code_heap heaps[CODE_HEAPS_MAX];
static size_t heap_count;

static struct {
    uintptr_t committed_high, block_bytes, block_used;
    uintptr_t blob_name, blob_kind, method_kind, method;
} at;

/* The JVM does not export the heaps' names. Their sizes are flags, and of two equal ones the profiled comes first. */
static void name_heaps(void)
{
    if (heap_count == 1)
        return;
    const uint64_t non_method_bytes = vm_flag_u64("NonNMethodCodeHeapSize");
    size_t non_methods = 0;
    for (size_t i = 1; i < heap_count; i++) {
        const uint64_t size = heaps[i].high - heaps[i].low;
        const uint64_t best = heaps[non_methods].high - heaps[non_methods].low;
        if (distance(size, non_method_bytes) < distance(best, non_method_bytes))
            non_methods = i;
    }
    uintptr_t highest = 0;
    for (size_t i = 0; i < heap_count; i++)
        highest = i == non_methods ? highest : most(highest, heaps[i].low);
    for (size_t i = 0; i < heap_count; i++)
        heaps[i].kind = i == non_methods          ? CODE_NON_METHODS
                        : heaps[i].low == highest ? CODE_NON_PROFILED
                                                  : CODE_PROFILED;
}

void code_open(struct vm_lookup *lookup)
{
    at.committed_high = vm_field(lookup, "VirtualSpace::_high");
    at.block_bytes = vm_size(lookup, "HeapBlock");
    at.block_used = vm_field(lookup, "HeapBlock::Header::_used");
    at.blob_name = vm_field(lookup, "CodeBlob::_name");
    at.blob_kind = vm_field(NULL, "CodeBlob::_kind");
    at.method_kind = vm_constant(at.blob_kind == VM_ABSENT ? NULL : lookup, "CodeBlobKind::Nmethod");
    at.method = vm_field(lookup, "CompiledMethod::_method|nmethod::_method");
    const uintptr_t memory = vm_field(lookup, "CodeHeap::_memory");
    const uintptr_t map = vm_field(lookup, "CodeHeap::_segmap");
    const uintptr_t shift = vm_field(lookup, "CodeHeap::_log2_segment_size");
    const uintptr_t low = vm_field(lookup, "VirtualSpace::_low");
    const uintptr_t high = vm_field(lookup, "VirtualSpace::_high_boundary");
    uintptr_t pointers = vm_field(NULL, "CodeCache::_heap");
    size_t count = 1;
    if (pointers == VM_ABSENT) {
        const uintptr_t array = vm_static_word(lookup, "CodeCache::_heaps");
        const uintptr_t length = vm_field(lookup, "GrowableArrayBase::_len|GenericGrowableArray::_len");
        const uintptr_t data = vm_field(lookup, "GrowableArray<int>::_data");
        if (lookup->missing)
            return;
        count = least(peek_u32(array + length), CODE_HEAPS_MAX);
        pointers = peek_word(array + data);
    }
    for (heap_count = 0; !lookup->missing && heap_count < count; heap_count++) {
        const uintptr_t heap = peek_word(pointers + sizeof heap * heap_count);
        heaps[heap_count] = (struct code_heap){CODE_ALL,
                                               heap + memory,
                                               peek_word(heap + memory + low),
                                               peek_word(heap + memory + high),
                                               peek_word(heap + map + low),
                                               peek_u32(heap + shift)};
    }
    name_heaps();
}

size_t code_heap_count(void)
{
    return heap_count;
}

static uintptr_t committed_end(const struct code_heap *heap)
{
    return peek_word(heap->memory + at.committed_high);
}

struct code_heap_usage code_heap_usage(size_t heap)
{
    const struct code_heap *it = &heaps[heap];
    return (struct code_heap_usage){it->kind, committed_end(it) - it->low, it->high - it->low};
}

uint64_t code_heap_visit(size_t heap, code_visitor *visitor, void *argument)
{
    const struct code_heap *it = &heaps[heap];
    /* The map is committed just after the memory, so the last page may not have its part yet. Blocks reach a page
     * only once both are, and the first segment past them is marked free. */
    const uintptr_t end = committed_end(it);
    uint64_t used_bytes = 0;
    for (uintptr_t block = it->low; block + at.block_bytes <= end;) {
        const uint64_t size_bytes = (uint64_t)peek_u32(block) << it->segment_shift;
        if (size_bytes == 0 || size_bytes > end - block ||
            peek_u8(it->map + ((block - it->low) >> it->segment_shift)) == SEGMENT_IS_FREE)
            break;
        if (peek_u8(block + at.block_used)) {
            used_bytes += size_bytes;
            if (visitor)
                visitor(argument, block + at.block_bytes, size_bytes);
        }
        block += size_bytes;
    }
    return used_bytes;
}

blob_ptr code_blob_at(uintptr_t pc)
{
    for (const struct code_heap *heap = heaps; heap < heaps + heap_count; heap++) {
        if (pc < heap->low || pc >= heap->high || pc >= committed_end(heap))
            continue;
        uintptr_t segment = (pc - heap->low) >> heap->segment_shift;
        for (uint8_t back; (back = peek_u8(heap->map + segment)) != 0; segment -= back)
            if (back == SEGMENT_IS_FREE || back > segment)
                return 0;
        const uintptr_t block = heap->low + (segment << heap->segment_shift);
        return peek_u8(block + at.block_used) ? block + at.block_bytes : 0;
    }
    return 0;
}

bool code_blob_is_in_use(blob_ptr blob)
{
    return peek_u8(blob - at.block_bytes + at.block_used);
}

const char *code_blob_name(blob_ptr blob)
{
    const uintptr_t name = peek_word(blob + at.blob_name);
    return vm_library_holds(name) ? (const char *)name : "";
}

bool code_blob_is_method(blob_ptr blob)
{
    if (at.blob_kind != VM_ABSENT)
        return peek_u8(blob + at.blob_kind) == at.method_kind;
    /* Every compiled method points to the same text. */
    static _Atomic uintptr_t usual_name;
    const uintptr_t name = peek_word(blob + at.blob_name);
    if (name && name == usual_name)
        return true;
    if (strcmp(code_blob_name(blob), "nmethod") != 0)
        return strcmp(code_blob_name(blob), "native nmethod") == 0;
    usual_name = name;
    return true;
}

method_ptr code_blob_method(blob_ptr blob)
{
    return peek_word(blob + at.method);
}
