/* HotSpot's Java threads. Needs HOTSPOT_METADATA.
 *
 * A thread may read itself in any context. Another thread can exit and be freed at any time, so it is read only in
 * the helper process, or through thread_stack_of. */
#ifndef OOMEN_AGENT_HOTSPOT_THREADS_H
#define OOMEN_AGENT_HOTSPOT_THREADS_H

#include "agent/hotspot/vmstructs.h"

#include <jni.h>

#define STACK_MAX_BYTES MIB(1U << 14U)

typedef uintptr_t thread_ptr;

/* Where a stack stood when its thread last left Java code. */
struct registers {
    uintptr_t sp, fp, pc;
};

struct stack_bounds {
    uintptr_t low, high;
};

void threads_open(struct vm_lookup *lookup, JavaVM *vm, JNIEnv *jni, thread_ptr current, jfieldID thread_field);

thread_ptr thread_of(const JNIEnv *jni);

/* 0 on a thread that is not a Java thread. */
thread_ptr thread_current(void);

struct stack_bounds thread_stack(thread_ptr thread);

/* False if the thread has no Java frames, or is running them. */
bool thread_last_frame(thread_ptr thread, struct registers *registers);

/* The same, from the record that a call into Java keeps of the frames below it. */
bool thread_frame_before_call(uintptr_t call_wrapper, struct registers *registers);

bool thread_runs_java(thread_ptr thread);
bool thread_runs_native(thread_ptr thread);

/* All that a thread has ever allocated. While a pause retires its TLAB this may be off by that much. */
uint64_t thread_allocated_bytes(thread_ptr thread);
uint64_t thread_tlab_used_bytes(thread_ptr thread);

/* For the self-test: true if the thread has no TLAB, or the used part of it holds the address. */
bool thread_tlab_may_hold(thread_ptr thread, uintptr_t address);

/* Any context. */
uint32_t threads_count(void);

/* The address of its java.lang.Thread, or 0. */
uintptr_t thread_object(thread_ptr thread);

/* Lists the Java threads, and returns how many fitted. */
size_t threads_list(thread_ptr *threads, size_t capacity);

/* 0 if it has ended. */
thread_ptr thread_of_object(JNIEnv *jni, jobject java_thread);

/* For a thread that may be gone: its stack's size and the depth in use, each UNKNOWN if it cannot be told. */
void thread_stack_of(thread_ptr thread, uint64_t *size_bytes, uint64_t *used_bytes);

#endif
