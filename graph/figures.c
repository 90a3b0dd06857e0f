#include "graph/figures.h"

#include <string.h>

/* Names are matched by their ends, so that shaded copies count. Where no size is named, the entries are counted. */
static const struct {
    const char *name_end;
    const char *fields[BOUND_FIELDS];
} BOUNDED[] = {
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

const char *const *figures_bound_fields(const char *ancestor)
{
    const size_t length = strlen(ancestor);
    for (size_t i = 0; i < sizeof BOUNDED / sizeof *BOUNDED; i++) {
        const size_t end_length = strlen(BOUNDED[i].name_end);
        if (length >= end_length && strcmp(ancestor + length - end_length, BOUNDED[i].name_end) == 0)
            return BOUNDED[i].fields;
    }
    return NULL;
}

void figures_add_bound(struct node *node, const uint64_t figures[BOUND_FIELDS], bool has_maximum)
{
    const uint64_t maximum = figures[BOUND_MAXIMUM];
    /* One collection without a bound leaves all of its node without one. */
    const bool is_unbounded = has_maximum && (maximum == 0 || (node->objects > 1 && node->owned == 0));
    node->owned = is_unbounded ? 0 : node->owned + maximum;
    node->used += maximum ? (float)figures[BOUND_USED] : 0;
    const uint64_t write_ns = figures[BOUND_WRITE_LIFETIME_NS];
    node->lifetime_s = (float)(write_ns ? write_ns : figures[BOUND_ACCESS_LIFETIME_NS]) / 1e9F;
}

void figures_add_buffer(struct node *node, uint64_t capacity_bytes, bool is_mapped)
{
    if (node->owned == 0)
        node->is_mapped = is_mapped;
    node->owned += node->is_mapped == is_mapped ? capacity_bytes : 0;
}
