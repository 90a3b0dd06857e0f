/* Traces of a chosen size, for the tests of limits and for benchmarks. */
#ifndef OOMEN_TESTS_SUPPORT_SHAPES_H
#define OOMEN_TESTS_SUPPORT_SHAPES_H

#include <stdint.h>

struct shape {
    uint32_t sites;      /* each with live bytes */
    uint32_t frames;     /* of each site */
    uint32_t name_bytes; /* of each frame: at least 16 */
    uint32_t threads;
};

/* One segment with that shape and a snapshot at 1 s. Fails if it does not fit. */
void shape_write(const char *path, struct shape shape);

/* Records 25 s of a real JVM that leaks, and allocates from thousands of stacks. Returns the trace's path. */
const char *shape_record_jvm(void);

/* A trace of that size, which repeats what a real JVM recorded in the first segment of `source`, on and on. */
void shape_stretch(const char *source, const char *path, uint64_t size_bytes);

#endif
