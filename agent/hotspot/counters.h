/* What HotSpot counts for itself: its performance counters, and variables that only libjvm's symbol table names.
 * Either source may be missing (-XX:-UsePerfData, a stripped library), and a value is then UNKNOWN.
 * Reading is safe in any context. */
#ifndef OOMEN_AGENT_HOTSPOT_COUNTERS_H
#define OOMEN_AGENT_HOTSPOT_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>

enum { HEADER_AGES = 16 };

enum counter {
    COUNTER_YOUNG_PAUSES,
    COUNTER_FULL_PAUSES,
    COUNTER_CYCLE_PAUSES,
    COUNTER_TENURING_THRESHOLD,
    COUNTER_MAX_TENURING_THRESHOLD,
    COUNTER_OLD_USED_BYTES,
    COUNTER_METASPACE_USED_BYTES, /* these four move only at a collection */
    COUNTER_METASPACE_COMMITTED_BYTES,
    COUNTER_CLASS_SPACE_USED_BYTES,
    COUNTER_CLASS_SPACE_COMMITTED_BYTES,
    COUNTER_TLAB_WORDS,
    COUNTER_TLAB_WASTE_WORDS,
    COUNTER_CLASSES_LOADED,
    COUNTER_SHARED_CLASSES_LOADED,
    COUNTER_CLASSES_UNLOADED,
    COUNTER_COMPILATIONS,
    COUNTER_CAUSE,
    COUNTER_LAST_CAUSE,
    COUNTER_AGE_0_BYTES,
    COUNTER_COUNT = COUNTER_AGE_0_BYTES + HEADER_AGES,
};

/* In the helper process, once the JVM is live. False if what it found is not the counters. */
bool counters_open(void);

/* Reads libjvm's file, for some milliseconds: keep it off the JVM's start-up path. */
void counters_open_symbols(void);

uint64_t counter_read(enum counter counter);

/* One of the two TLAB counters, in bytes. */
uint64_t counters_tlab_bytes(enum counter counter);

/* Why the collection under way, or just ended, was started; NULL if unknown. */
const char *counters_gc_cause(void);

/* Of the same collection under ZGC or Shenandoah: it runs because threads have no memory, and they wait for it. */
bool counters_gc_is_stall(void);

/* Of the same: the application or a tool asked for it. */
bool counters_gc_was_requested(void);

/* Of a major cycle of generational ZGC as it begins: it has promoted all that is young and live. Other cycles take
 * young objects to be live, so what young garbage owns outside the heap outlasts them. */
bool counters_gc_is_thorough(void);

/* True if the collector is known to be between cycles. */
bool counters_gc_is_idle(void);

struct metaspace_usage {
    uint64_t used_bytes, committed_bytes; /* with the class space */
    uint64_t class_used_bytes, class_committed_bytes;
};

/* Only once the JVM is live. */
struct metaspace_usage counters_metaspace(void);

uint64_t counters_stack_overflows(void);
uint32_t counters_metaspace_errors(void); /* 0 if unknown */
uint64_t counters_interned_strings(void);
uint64_t counters_soft_references(void); /* ZGC only */
bool counters_compiler_is_off(void);

#endif
