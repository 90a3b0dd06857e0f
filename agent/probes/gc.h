/* Garbage collection: each pause with its cause and the heap around it, and how far the collector has come.
 *
 * JVMTI reports pauses, not cycles. Under Serial, Parallel and G1 each young or full pause counts as a cycle; under
 * ZGC and Shenandoah a cycle spans several pauses and ends between them. */
#ifndef OOMEN_AGENT_PROBES_GC_H
#define OOMEN_AGENT_PROBES_GC_H

#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct gc_progress {
    uint32_t pauses; /* starts and ends, so it is odd during one */
    /* An object born when cycles_started was n has been tried once cycles_ended passes n. */
    uint32_t cycles_started, cycles_ended;
    uint32_t compactions;                  /* pauses that may have moved old objects */
    uint32_t old_collections;              /* completed, that could free old objects */
    uint32_t thorough_collections, stalls; /* as in a Snapshot */
};

/* Changes at each start and end of a pause, with a wake-up while there are gc_watchers. */
extern _Atomic uint32_t gc_pauses;
extern _Atomic uint32_t gc_watchers;

/* Once live, on a Java thread. */
void gc_open(void);
void gc_watch(bool on);

/* On the VM thread, in the pause. They call nothing of the JVM. */
void JNICALL gc_on_start(jvmtiEnv *jvmti);
void JNICALL gc_on_finish(jvmtiEnv *jvmti);

/* Any context. */
struct gc_progress gc_progress(void);

/* Totals since the agent came, given the heap's use now; UNKNOWN under a concurrent collector. */
uint64_t gc_allocated_bytes(uint64_t heap_used_bytes);
uint64_t gc_promoted_bytes(void);

/* Recorder thread. gc_poll notices the end of a concurrent cycle, and wants calling within the period. */
void gc_poll(void);
uint64_t gc_poll_period_us(void);
void gc_record_ages(void);

#endif
