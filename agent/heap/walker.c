#include "agent/heap/walker.h"

#include "agent/heap/live_source.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/os/helper_process.h"
#include "agent/os/notes.h"
#include "agent/shared/gc_epoch.h"
#include "agent/shared/host.h"
#include "agent/shared/latest.h"

#include "agent/shared/walk_state.h"
#include "agent/shared/worker_requests.h"

enum {
    STACKS_PAUSE_MAX_MS = 50,
    WAITING_PERIOD_MS = 100,
    GRACE_MS = 20, /* for the helper process to notice its deadline before it is killed */
    SHORT_WALK_MS = 100,
    TURN_WAIT_S = 20, /* for a safepoint of our own, behind full collections that follow one another */

    SPARE_THREADS_MIN = 8,
    NODES_MIN = 1 << 13,
    NODES_USUAL = 1 << 17,
    NODES_MAX = 1 << 21,

};

static const _Atomic uint32_t never_cancelled;

/* The JVM worker may come to it late, so it cannot be part of a job. Failing threads take turns. */
static struct gate failure_gate;

void walker_open(JNIEnv *jni)
{
    if (!host.options.holders)
        notes_add("Holders are off (holders=off).");
    if (hotspot_has(HOTSPOT_OBJECTS) && !objects_can_be_followed())
        notes_add("There are no holders under this JDK's ZGC, whose references the agent cannot follow.");
    else if (hotspot_has(HOTSPOT_OBJECTS) && !traversal_can_span(live_source_extent()))
        notes_add("There are no holders: the heap's addresses span more than the walker can number.");
    if (hotspot_has(HOTSPOT_METADATA))
        thread_stop_open(jni);
}

bool walker_is_possible(void)
{
    return thread_stop_global() && objects_can_be_followed() && traversal_can_span(live_source_extent());
}

/* 0 if the walk would bring the process too near its limit. */
static uint32_t affordable_nodes(uint64_t used_bytes)
{
    const uint64_t spare_bytes =
        excess(latest.process_headroom_bytes / 2, traversal_resident_bytes(live_source_extent(), used_bytes));
    const uint64_t wanted = clamped(used_bytes / 64 / TREE_BYTES_PER_NODE, NODES_USUAL, NODES_MAX);
    const uint64_t nodes = least(wanted, spare_bytes / TREE_BYTES_PER_NODE);
    return nodes < NODES_MIN ? 0 : (uint32_t)nodes;
}

static struct job *open_job(const struct walk_order *order, uint32_t node_limit)
{
    struct arena arena;
    if (!arena_open(&arena, CLASS_TABLE_BYTES + ROOTS_BYTES +
                                traversal_reserved_bytes(live_source_extent(), node_limit) +
                                fields_reserved_bytes(2 * node_limit)))
        return NULL;
    walk_state.open_count++;
    struct job *job = ARENA_ARRAY(&arena, struct job, 1);
    job->arena = arena;
    job->order = *order;
    job->node_limit = node_limit;
    job->heap.traversal.deadline_us =
        clock_us() + order->longest_us + (order->mode == WALK_STOPPING ? SECONDS_US(TURN_WAIT_S) : 0);
    job->heap.cancellations = order->mode == WALK_BESIDE ? &walk_state.cancellations : &never_cancelled;
    job->heap.cancellations_seen = *job->heap.cancellations;
    oomen__walk__init(&job->result.walk);
    return job;
}

void walker_free(struct walk_result *result)
{
    arena_close(&((struct job *)result)->arena);
    walk_state.open_count--;
}

/* Stops the threads when the helper process is ready for them, and waits for it to end. */
static void accompany(struct job *job, struct helper *helper)
{
    const uint64_t deadline_us = job->heap.traversal.deadline_us;
    if (job->order.mode == WALK_INSIDE_JVM)
        worker_request_hold(job->gate); /* it cannot finish while we are here, but stops the others as it tries */
    while (job->order.mode != WALK_INSIDE_JVM && helper->running && clock_us() < deadline_us &&
           !wait_while(&job->gate->stage, GATE_PREPARING, clock_us() + MS_US(GRACE_MS))) {
    }
    if (job->order.mode == WALK_HELD) {
        worker_request_hold(job->gate);
    } else if (job->order.mode != WALK_INSIDE_JVM) {
        thread_stop_hold(job->gate);
        gate_release(job->gate);
    }
    while (clock_us() < deadline_us &&
           !wait_while(&helper->running, 1, least(deadline_us, clock_us() + MS_US(WAITING_PERIOD_MS))))
        if (job->order.while_waiting)
            job->order.while_waiting();
}

/* A young collection can cut a walk off from part of the heap without a trace. A short walk is cheap to take again,
 * and a long one is doubted if it finds much less than the last; but neither twice in a row. */
static bool is_doubtful(const struct job *job)
{
    static _Atomic uint64_t last_strong_bytes;
    static _Atomic bool doubted_last;
    const Oomen__Walk *walk = &job->result.walk;
    doubted_last = job->met_collection && !doubted_last &&
                   (walk->duration_us < MS_US(SHORT_WALK_MS) || walk->strong_bytes < last_strong_bytes / 10 * 9);
    if (!doubted_last)
        last_strong_bytes = walk->strong_bytes;
    return doubted_last;
}

static struct walk_outcome run_job(struct job *job)
{
    struct gate own_gate = {0};
    job->gate = job->order.mode <= WALK_STOPPING ? &own_gate : &failure_gate;
    job->gate->longest_us = job->order.mode == WALK_BESIDE ? MS_US(STACKS_PAUSE_MAX_MS) : job->order.longest_us;
    job->gate->stage = GATE_PREPARING;
    const uint64_t began_us = clock_us();
    struct helper helper;
    if (!helper_start(&helper, walk_in_helper, job))
        return (struct walk_outcome){NULL, "the system would not start the walker's process"};
    gc_watchers++;
    accompany(job, &helper);
    helper_finish(&helper, job->heap.traversal.deadline_us + MS_US(GRACE_MS));
    gate_release(job->gate);
    gc_watchers--;

    Oomen__Walk *walk = &job->result.walk;
    SET(walk, held_still, job->order.mode != WALK_BESIDE);
    SET(walk, duration_us, clock_us() - began_us);
    SET(walk, pause_us, job->gate == &own_gate ? own_gate.held_us : walk->duration_us);
    if (!job->is_complete)
        return (struct walk_outcome){
            NULL, job->heap.traversal.spoiled ? job->heap.traversal.spoiled : "the heap changed under the walk",
            helper.cpu_us};
    if (is_doubtful(job))
        return (struct walk_outcome){NULL, "a collection moved objects during the walk", helper.cpu_us};
    return (struct walk_outcome){&job->result, NULL, helper.cpu_us};
}

struct walk_outcome walker_run(const struct walk_order *order)
{
    if (!walker_is_possible())
        return (struct walk_outcome){NULL, "this JVM's heap cannot be walked"};
    /* The helper process counts as two threads, which a running application may be about to need. */
    if (order->mode == WALK_BESIDE && latest.spare_threads < SPARE_THREADS_MIN)
        return (struct walk_outcome){NULL, "the process is too near its limit on threads"};
    const uint64_t used_bytes = spaces_usage(NULL, NULL).all.used_bytes;
    const uint32_t node_limit = affordable_nodes(used_bytes);
    struct job *job = node_limit ? open_job(order, node_limit) : NULL;
    if (!job) {
        notes_add("A search for holders was skipped: its tables would not fit under the process's memory limit.");
        return (struct walk_outcome){NULL, "the walker's tables would not fit under the process's memory limit"};
    }
    job->used_bytes = used_bytes;
    const struct walk_outcome outcome = run_job(job);
    walk_state.spoiled_in_a_row = outcome.result ? 0 : walk_state.spoiled_in_a_row + 1;
    walk_state.last_ended_us = clock_us();
    if (outcome.result)
        walk_state.last_whole_us = clock_us();
    else if (walk_state.spoiled_in_a_row == 1)
        walk_state.first_spoiled_us = clock_us();
    if (!outcome.result)
        walker_free(&job->result);
    if (!outcome.result && !outcome.cpu_us)
        notes_add("A search for holders was skipped: %s.", outcome.why_not);
    return outcome;
}

struct walk_outcome walker_run_and_post(const struct walk_order *order)
{
    const struct walk_outcome outcome = walker_run(order);
    if (outcome.result && !inbox_post_copy(MESSAGE_WALK, &outcome.result, sizeof(struct walk_result *)))
        walker_free(outcome.result);
    inbox_wake();
    return outcome;
}
