/* Where a walk starts. In the helper process only.
 *
 * An object belongs to the first path that reaches it, so the order is the one in which people look for a holder:
 * statics, thread locals and threads together, then JNI globals, then stacks from their oldest frames, then classes. */
#ifndef OOMEN_AGENT_HEAP_ROOTS_H
#define OOMEN_AGENT_HEAP_ROOTS_H

#include "agent/heap/live_heap.h"
#include "agent/hotspot/threads.h"
#include "graph/tenure.h"

/* A word of a stack that points into the heap. It may be stale, or no reference at all. */
struct stack_root {
    uintptr_t candidate;
    method_ptr method; /* 0 if unknown */
    uint32_t thread;
};

struct root_thread {
    thread_ptr thread;
    const char *name;
    uint64_t name_key;                /* the same for all threads of a pool */
    uint64_t place;                   /* changes when it runs on or allocates; 0 while it is in Java code */
    method_ptr oldest[OLDEST_FRAMES]; /* a ring, in which the last one written is the oldest frame's */
    uint32_t frame_count;
    bool is_stale; /* it has run since its stack was read */
};

struct roots {
    struct arena *arena;
    jobject a_global;
    thread_ptr *thread_list;
    struct root_thread *threads;
    struct stack_root *stack_roots;
    size_t thread_count, stack_root_count;
    uint32_t *recent_roots; /* by a hash of the candidate, to keep one root for an object that many frames pass on */
    struct thread_local_field *thread_locals;
    size_t thread_local_count;
};

#define ROOTS_BYTES MIB(48)

void roots_open(struct roots *roots, struct arena *arena, jobject a_global);

/* Waits briefly for the threads that are running Java code to stop. */
void roots_await_stopped_threads(struct roots *roots);

/* While the threads run: reads the stacks of those that are waiting, so that the pause need not. */
void roots_read_waiting_stacks(struct roots *roots);

/* The only part that needs the threads to stand still. Reads the stacks that have changed since the call above, or
 * all of them if objects may have moved. */
void roots_read_stacks(struct roots *roots, bool have_objects_moved);

/* Walks all that is strongly reachable. */
void roots_traverse(struct roots *roots, struct live_heap *heap, bool with_stacks);

/* Adds the first step of a path, as a Holder spells it. */
void roots_name(const struct root *root, struct name *name);

#endif
