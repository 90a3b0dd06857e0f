/* One walk, from reading the stacks to its result. */
#ifndef OOMEN_AGENT_HEAP_WALK_H
#define OOMEN_AGENT_HEAP_WALK_H

#include "agent/heap/outline.h"
#include "agent/heap/roots.h"
#include "agent/heap/thread_stop.h"
#include "agent/heap/walk_result.h"
#include "graph/holders.h"

enum walk_mode {
    WALK_BESIDE,     /* on a Java thread, while the application runs */
    WALK_STOPPING,   /* on a Java thread, which holds the others throughout */
    WALK_HELD,       /* on a failing thread in native code: the JVM worker holds the threads throughout */
    WALK_INSIDE_JVM, /* on a failing thread inside the JVM, or at a safepoint, where nothing can move */
};

struct walk_order {
    enum walk_mode mode;
    uint64_t longest_us;
    bool tests_ownership;        /* also finds what the largest holders retain, for up to half as long again */
    void (*while_waiting)(void); /* may be NULL; called ten times a second, and between tries to stop the threads */
    struct outline_ring *ring;   /* where to pass on the graph; may be NULL */
    bool is_awaited; /* by someone who can ask for exact sizes, so ownership is tested only if that takes no time */
};

/* At the start of the walk's own arena. */
struct job {
    struct walk_result result;
    struct arena arena;
    struct walk_order order;
    struct gate *gate;
    uint32_t node_limit;
    uint64_t used_bytes; /* of the heap, when the walk was ordered */
    struct live_heap heap;
    struct roots roots;
    struct holders holders;
    struct watch *watches; /* one for each sighting */
    Oomen__Census census;
    bool met_collection;
    _Atomic bool is_complete; /* the result is sound, whatever becomes of the ownership tests */
};

/* In the helper process. The argument is a job. */
void walk_in_helper(void *argument);

#endif
