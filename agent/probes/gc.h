/* Garbage collection: each pause with its cause and the heap around it.
 *
 * JVMTI reports pauses, not cycles. Under Serial, Parallel and G1 each young or full pause counts as a cycle; under
 * ZGC and Shenandoah a cycle spans several pauses and ends between them. */
#ifndef OOMEN_AGENT_PROBES_GC_H
#define OOMEN_AGENT_PROBES_GC_H

#include "agent/hotspot/counters.h"
#include "proto/oomen.pb-c.h"
#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* Once live, on a Java thread. */
void gc_open(void);
void gc_watch(bool on);

/* On the VM thread, in the pause. They call nothing of the JVM. */
void JNICALL gc_on_start(jvmtiEnv *jvmti);
void JNICALL gc_on_finish(jvmtiEnv *jvmti);

/* Totals since the agent came, given the heap's use now; UNKNOWN under a concurrent collector. */
uint64_t gc_allocated_bytes(uint64_t heap_used_bytes);
uint64_t gc_promoted_bytes(void);

/* Recorder thread. gc_poll notices the end of a concurrent cycle, and wants calling within the period. */
void gc_poll(void);
uint64_t gc_poll_period_us(void);

/* The message points into the rest. */
struct age_table {
    Oomen__Ages ages;
    uint64_t bytes[HEADER_AGES];
};

/* Recorder thread. False unless it is urged, or a pause has changed the table since it was last read. */
bool gc_read_ages(struct age_table *table, bool is_urged);

#endif
