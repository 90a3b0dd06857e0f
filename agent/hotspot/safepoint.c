#include "agent/hotspot/safepoint.h"

#include "agent/hotspot/threads.h"
#include "agent/os/clock.h"
#include "agent/os/imports.h"

enum {
    CALLERS_MAX = 4,
    SHORTEST_LIST = 83,
    /* The lists of two callers differ by more than Native Memory Tracking adds to a request. */
    LIST_STEP = 2,
    LONGEST_LIST = SHORTEST_LIST + CALLERS_MAX * LIST_STEP,
};

struct call {
    safepoint_fn *function;
    void *argument;
    _Atomic uint32_t is_done;
};

static struct import_hook malloc_hook;
static struct call *_Atomic calls[CALLERS_MAX];
static _Atomic bool is_taken[CALLERS_MAX];

/* Another of the JVM's own threads could ask for the same size in the same instant. The function then runs while the
 * threads do, which the walk's helper process survives like any other race. */
static void *watch_malloc(size_t size_bytes)
{
    const size_t caller = (size_bytes / sizeof(jvmtiStackInfo) - SHORTEST_LIST) / LIST_STEP;
    struct call *call =
        caller < CALLERS_MAX && calls[caller] && !thread_current() ? atomic_exchange(&calls[caller], NULL) : NULL;
    if (call) {
        call->function(call->argument);
        call->is_done = true;
    }
    return ((void *(*)(size_t))import_next(&malloc_hook))(size_bytes);
}

bool safepoint_open(void)
{
    if (!vm_flag_is_on("UseBiasedLocking"))
        return false;
    malloc_hook = (struct import_hook){"malloc", (import_fn *)watch_malloc};
    imports_hook(imports_is_libjvm, &malloc_hook, 1);
    return true;
}

static void call_as(size_t caller, jvmtiEnv *jvmti, struct call *call)
{
    jthread list[LONGEST_LIST];
    if ((*jvmti)->GetCurrentThread(jvmti, &list[0]) != JVMTI_ERROR_NONE)
        return;
    for (size_t i = 1; i < LONGEST_LIST; i++)
        list[i] = list[0];
    jvmtiStackInfo *answer = NULL;
    calls[caller] = call;
    if ((*jvmti)->GetThreadListStackTraces(jvmti, (jint)(SHORTEST_LIST + caller * LIST_STEP), list, 0, &answer) ==
        JVMTI_ERROR_NONE)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)answer);
    const bool was_called = !atomic_exchange(&calls[caller], NULL);
    while (was_called && !call->is_done)
        wait_while(&call->is_done, false, clock_us() + MS_US(1));
}

void safepoint_call(jvmtiEnv *jvmti, safepoint_fn *function, void *argument)
{
    for (size_t caller = 0; caller < CALLERS_MAX; caller++) {
        if (!atomic_exchange(&is_taken[caller], true)) {
            call_as(caller, jvmti, &(struct call){function, argument});
            is_taken[caller] = false;
            return;
        }
    }
}
