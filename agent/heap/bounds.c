#include "agent/heap/bounds.h"

#include <string.h>

enum { MAXIMUM, USED, WRITE_LIFETIME_NS, ACCESS_LIFETIME_NS };

/* Names are matched by their ends, so that shaded copies count. Where no size is named, the entries are counted. */
static const struct {
    const char *name_end;
    const char *fields[BOUND_FIELDS];
} bounded[] = {
    {"java.util.concurrent.ArrayBlockingQueue", {"items", "count"}},
    {"java.util.concurrent.LinkedBlockingQueue", {"capacity"}},
    {"java.util.concurrent.LinkedBlockingDeque", {"capacity", "count"}},
    {".caffeine.cache.BoundedLocalCache",
     {"maximum", "weightedSize", "expiresAfterWriteNanos", "expiresAfterAccessNanos"}},
    {".common.cache.LocalCache", {NULL, NULL, "expireAfterWriteNanos", "expireAfterAccessNanos"}},
    {".common.cache.LocalCache$Segment", {"maxSegmentWeight", "totalWeight"}},
    {".common.collect.EvictingQueue", {"maxSize"}},
    {".commons.collections4.map.LRUMap", {"maxSize", "size"}},
    {".commons.collections4.queue.CircularFifoQueue", {"maxElements"}},
    {".commons.pool2.impl.BaseGenericObjectPool", {"maxTotal"}},
};

bool bounds_learn(struct bound_layout *layout, klass_ptr klass, const char *ancestor)
{
    for (size_t i = 0; i < COUNT_OF(bounded); i++) {
        if (!raw_text_ends_with(raw_text_of(ancestor), bounded[i].name_end))
            continue;
        for (size_t j = 0; j < BOUND_FIELDS; j++) {
            struct fields field;
            if (bounded[i].fields[j] && klass_find_field(klass, bounded[i].fields[j], &field)) {
                layout->offsets[j] = field.offset_bytes;
                layout->type_letters[j] = fields_type_letter(&field);
            }
        }
        return true;
    }
    return false;
}

/* 0 for a field that is absent, or is negative or the largest number to say that there is no limit. An array stands for
 * its length. */
static uint64_t read_number(const struct bound_layout *layout, uintptr_t collection, size_t field)
{
    const uintptr_t at = collection + layout->offsets[field];
    switch (layout->type_letters[field]) {
    case 'I':
        return peek_u32(at) < INT32_MAX ? peek_u32(at) : 0;
    case 'J':
        return peek_word(at) < INT64_MAX / 2 ? peek_word(at) : 0;
    case '[':
        return reference_at(&object_format, at) ? array_length(&object_format, reference_at(&object_format, at)) : 0;
    default:
        return 0;
    }
}

void bounds_read(const struct bound_layout *layout, uintptr_t collection, struct node *node)
{
    const uint64_t maximum = read_number(layout, collection, MAXIMUM);
    /* One collection without a bound leaves all of its node without one. */
    const bool is_unbounded =
        layout->type_letters[MAXIMUM] && (maximum == 0 || (node->objects > 1 && node->owned == 0));
    node->owned = is_unbounded ? 0 : node->owned + maximum;
    node->used += maximum ? (float)read_number(layout, collection, USED) : 0;
    const uint64_t write_ns = read_number(layout, collection, WRITE_LIFETIME_NS);
    node->lifetime_s = (float)(write_ns ? write_ns : read_number(layout, collection, ACCESS_LIFETIME_NS)) / 1e9F;
}
