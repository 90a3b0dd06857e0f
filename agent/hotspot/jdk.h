/* How JDKs differ in what their tables do not say. What the tables do say is read from them, under alternative names.
 */
#ifndef OOMEN_AGENT_HOTSPOT_JDK_H
#define OOMEN_AGENT_HOTSPOT_JDK_H

#include <stdbool.h>
#include <stdint.h>

enum { JDK_OLDEST = 8, JDK_NEWEST = 27, FIRST_JDK_WITH_ARENAS = 20 };

/* The native methods behind Unsafe's memory. */
struct unsafe_names {
    const char *class_name, *allocate, *reallocate;
};

struct jdk_traits {
    uint32_t feature;
    int32_t bcp_slot;               /* words from an interpreted frame's pointer */
    int32_t locals_slot;            /* likewise */
    bool locals_are_relative;       /* that slot holds words from the frame pointer, not an address */
    uint32_t stream_excess;         /* added to each byte of a compressed stream, so that none is zero */
    bool locks_displace_headers;    /* unless a flag says otherwise */
    bool monitors_displace_headers; /* likewise */
    bool has_mem_allocator;         /* a failed request is described by an object on the native stack */
    bool zgc_keeps_reserve;         /* ZGC cannot move objects in place, and sets pages aside instead */
    uint32_t string_count_offset;   /* in the string table; 0 where the count is a variable of its own, or unknown */
    const struct unsafe_names *unsafe;
};

/* Set by jdk_choose. */
extern struct jdk_traits jdk;

/* Takes the last row that is not newer than the JDK. Past JDK_NEWEST that is a guess, for the self-tests to judge. */
void jdk_choose(uint32_t feature);

#endif
