#include "agent/probes/thread_starts.h"

#include "agent/hotspot/hotspot.h"
#include "agent/os/clock.h"
#include "agent/os/imports.h"
#include "agent/probes/stack_capture.h"
#include "agent/probes/stack_check.h"
#include "agent/shared/host.h"
#include "agent/shared/sampled_blocks.h"

#include "agent/os/task.h"
#include "agent/shared/latest.h"
#include <pthread.h>
#include <stdlib.h>

typedef void *thread_main(void *argument);
typedef int thread_creator(pthread_t *thread, const pthread_attr_t *attributes, thread_main *main, void *argument);

/* Lives as long as its thread, and is the block that stands for it. */
struct start {
    thread_main *main;
    void *argument;
    uint64_t stack_key;
};

static struct import_hook hook;
static struct method_slot start_method;
static void *run_thread(void *block)
{
    const struct start start = *(struct start *)block;
    inbox_post_copy(MESSAGE_THREAD, &(struct thread_message){start.stack_key, task_id(), clock_us()},
                    sizeof(struct thread_message));
    void *result = start.main(start.argument);
    blocks_note_free(block);
    free(block);
    return result;
}

/* On the starting thread, inside the JVM and under its lock on the list of threads. */
static int create_thread(pthread_t *thread, const pthread_attr_t *attributes, thread_main *main, void *argument)
{
    thread_creator *next = (thread_creator *)import_next(&hook);
    const thread_ptr parent = thread_current();
    struct start *start = attributes && stack_is_inside(parent, start_method) ? malloc(sizeof *start) : NULL;
    if (!start)
        return next(thread, attributes, main, argument);
    size_t size_bytes = 0;
    pthread_attr_getstacksize(attributes, &size_bytes);
    latest.new_stack_bytes = size_bytes;
    const struct origin origin = {OOMEN__AREA__AREA_THREADS, raw_text_of("java/lang/Thread")};
    *start =
        (struct start){main, argument, stack_capture_from_hook(stack_check_allows_hook(parent) ? parent : 0, &origin)};
    blocks_post_sample(start, origin.area, start->stack_key, size_bytes, 1);
    const int error = next(thread, attributes, run_thread, start);
    if (error) {
        blocks_note_free(start);
        free(start);
    }
    return error;
}

void thread_starts_open(JNIEnv *jni)
{
    if (!hotspot_has(HOTSPOT_FRAMES))
        return;
    start_method = method_slot_named(jni, "java/lang/Thread", "start0", "()V");
    hook = (struct import_hook){"pthread_create", (import_fn *)create_thread};
    if (start_method.klass)
        imports_hook(imports_is_libjvm, &hook, 1);
}
