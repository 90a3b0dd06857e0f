/* Samples heap allocations with JVMTI's SampledObjectAlloc, and chooses the interval.
 *
 * The interval follows the heap's size, so that a leak has the same precision in any heap, and widens when sampling
 * would cost too much. Each sample is weighted by the interval that its thread drew from. */
#ifndef OOMEN_AGENT_PROBES_ALLOCATIONS_H
#define OOMEN_AGENT_PROBES_ALLOCATIONS_H

#include "agent/shared/inbox.h"

#include <jvmti.h>

/* Once live. If there is no sampler to be had, says so. */
void allocations_start(void);

/* On the allocating thread. Takes no lock of ours. */
void JNICALL allocations_on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object, jclass object_class,
                                   jlong size_bytes);

/* Recorder thread: adds up what sampling costs, and decides. The JVM worker then applies the decision. */
void allocations_note_cost(const struct sample_message *sample);
void allocations_review_interval(bool is_calm);
void allocations_apply_interval(void);

/* The number of things that a sample of this size stands for. */
float allocations_copies(uint64_t size_bytes, uint64_t mean_bytes);

#endif
