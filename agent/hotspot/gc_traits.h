/* What sets each collector apart, as one row. Outside this folder, code asks for a trait and never for a collector. */
#ifndef OOMEN_AGENT_HOTSPOT_GC_TRAITS_H
#define OOMEN_AGENT_HOTSPOT_GC_TRAITS_H

#include <stdbool.h>

/* How the heap's structures are read. For this folder only. */
enum heap_layout { LAYOUT_UNKNOWN, LAYOUT_SERIAL, LAYOUT_PARALLEL, LAYOUT_G1, LAYOUT_SHENANDOAH, LAYOUT_Z };

struct gc_traits {
    const char *name; /* as reports have it; NULL for a collector that the agent does not know */
    enum heap_layout layout;
    bool is_generational;
    bool headers_have_ages;
    bool has_marking_pauses;    /* a pause may be neither young nor full */
    bool rough_total_lags;      /* spaces_used_roughly may leave out a region */
    bool frees_humongous_early; /* at a young pause, unless a weak handle points to the object */
    bool weak_handles_pin;      /* they keep young garbage alive until an old collection */
    bool heap_is_shared_memory; /* which the kernel does not count as anonymous */
    bool eden_may_fill_young;   /* the survivor spaces then shrink to almost nothing */

    /* These are for the model, and CollectorTraits in the schema says what they mean. */
    bool frees_old_in_steps, leaves_garbage, has_region_size_flag, resizes_eden, keeps_gaps;

    bool is_concurrent;              /* its cycles run, and move objects, beside the application */
    bool colours_references;         /* a reference may be stale until a thread loads it */
    bool safepoint_stops_evacuation; /* each object is then whole, in its old place or its new one */
    bool counts_cycles;              /* spaces_full_collections rises as each begins */
    bool counts_soft_references;
    bool has_thorough_cycles; /* only some cycles free what young garbage owns outside the heap */
    bool stalls_for_cycle;    /* a thread without memory waits for a whole cycle */
    bool stalls_in_pause;     /* or for a pause that takes the cycle's place */

    /* JDK 8's G1 has stopped its marking thread before VMDeath. If daemon threads then allocate enough to start a
     * cycle, the pause after that waits for it for ever. */
    bool may_hang_in_death;
};

/* All false until gc_traits_choose. */
extern struct gc_traits gc_traits;

/* Needs HOTSPOT_TABLES, and a JVM that is live. */
void gc_traits_choose(void);

#endif
