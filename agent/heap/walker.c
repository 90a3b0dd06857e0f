#include "agent/heap/walker.h"

#include "agent/heap/class_totals.h"
#include "graph/holders.h"
#include "agent/heap/special_objects.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/os/helper_process.h"
#include "agent/os/notes.h"
#include "agent/shared/gc_epoch.h"
#include "agent/shared/host.h"
#include "agent/shared/latest.h"
#include "agent/shared/sample_slots.h"
#include "agent/shared/walk_state.h"
#include "agent/shared/worker_requests.h"

enum {
    STACKS_PAUSE_MAX_MS = 50,
    WAITING_PERIOD_MS = 100,
    GRACE_MS = 20, /* for the helper process to notice its deadline before it is killed */
    SHORT_WALK_MS = 100,
    CALM_WAIT_MS = 1000,
    SPARE_THREADS_MIN = 8,
    NODES_MIN = 1 << 13,
    NODES_USUAL = 1 << 17,
    NODES_MAX = 1 << 21,
    BAD_REFERENCES_ALLOWED = 64, /* besides one in a hundred */
};

/* At the start of the walk's own arena. */
struct job {
    struct walk_result result;
    struct arena arena;
    struct walk_order order;
    struct gate *gate;
    uint32_t node_limit;
    struct traversal traversal;
    struct roots roots;
    struct holders holders;
    Oomen__Census census;
    bool met_collection;
    _Atomic bool is_complete; /* the result is sound, whatever becomes of the ownership tests */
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
    else if (hotspot_has(HOTSPOT_OBJECTS) && !traversal_spans_heap())
        notes_add("There are no holders: the heap's addresses span more than the walker can number.");
    if (hotspot_has(HOTSPOT_METADATA))
        thread_stop_open(jni);
}

bool walker_is_possible(void)
{
    return thread_stop_global() && objects_can_be_followed() && traversal_spans_heap();
}

static void find_samples(void *argument)
{
    struct job *job = argument;
    struct walk_result *result = &job->result;
    for (; result->sighting_count < sample_slots_heap_extent(); result->sighting_count++) {
        struct sighting *sighting = &result->sightings[result->sighting_count];
        sighting->occupant = sample_slots_occupant(result->sighting_count);
        sighting->address = sample_slots_follow(sighting->occupant);
    }
}

/* A sample that was not met is unreachable, unless it moved while we were looking. */
static void judge_unseen_samples(void *argument)
{
    const struct walk_result *result = &((struct job *)argument)->result;
    for (size_t slot = 0; slot < result->sighting_count; slot++) {
        struct sighting *sighting = &result->sightings[slot];
        if (sighting->reach == REACH_UNKNOWN && sighting->address &&
            sample_slots_occupant(slot) == sighting->occupant &&
            sample_slots_follow(sighting->occupant) == sighting->address)
            sighting->reach = REACH_NONE;
    }
}

static void count_classes(void *argument)
{
    struct job *job = argument;
    struct traversal *traversal = &job->traversal;
    Oomen__Walk *walk = &job->result.walk;
    for (size_t i = 0; i < traversal->kinds.listed; i++) {
        const klass_ptr klass = traversal->kinds.list[i];
        const uintptr_t loader = kinds_find(&traversal->kinds, klass)->can_unload ? klass_loader(klass) : 0;
        const bool is_dead = loader && !traversal_has_marked(traversal, loader);
        if (klass_layout(klass) >= 0) {
            walk->classes += !is_dead;
            walk->dead_classes += is_dead;
        }
    }
    /* A young collection may have moved loaders away from their marks. */
    walk->has_classes = walk->has_dead_classes = !job->met_collection;
}

static void sum_up_strong(struct job *job)
{
    const struct traversal *traversal = &job->traversal;
    const struct traversal_totals *totals = &traversal->totals;
    Oomen__Walk *walk = &job->result.walk;
    SET(walk, strong_bytes, totals->bytes);
    SET(walk, strong_objects, totals->objects);
    SET(walk, waste_bytes, totals->waste_bytes);
    SET(walk, direct_bytes, totals->direct_bytes);
    SET(walk, coverage, (double)totals->objects / (double)most(totals->objects + totals->bad_references, 1));
    for (uint32_t i = 1; i < traversal->tree.node_count; i++) {
        const struct node *node = &traversal->tree.nodes[i];
        struct kind *kind = (struct kind *)node->kind;
        if (!kind)
            continue;
        kind->objects += node->objects;
        kind->bytes += node->bytes;
        kind->padding_bytes += kind->layout < 0 ? node->owned : 0;
    }
    class_totals_of_heap(&job->census, &traversal->kinds, CLASS_TOTALS_MAX);
    walk->census = &job->census;
    helper_try(count_classes, job);
    holders_choose(&job->holders, &job->traversal, &job->result);
}

static void walk_weakly(struct job *job)
{
    struct traversal *traversal = &job->traversal;
    const struct traversal_totals *totals = &traversal->totals;
    Oomen__Walk *walk = &job->result.walk;
    traversal->pass = PASS_WEAK;
    traversal_drain_list(traversal, &traversal->soft);
    SET(walk, soft_bytes, totals->bytes - walk->strong_bytes);
    while (traversal->weak.count + traversal->soft.count > 0 && !traversal->spoiled) {
        traversal_drain_list(traversal, &traversal->weak);
        traversal_drain_list(traversal, &traversal->soft);
    }
    SET(walk, weak_bytes, totals->bytes - walk->strong_bytes - walk->soft_bytes);
    SET(walk, soft_references, totals->references[0]);
    SET(walk, weak_references, totals->references[ROLE_WEAK - ROLE_SOFT]);
    SET(walk, phantom_references, totals->references[ROLE_PHANTOM - ROLE_SOFT]);
    SET(walk, final_references, totals->references[ROLE_FINAL - ROLE_SOFT]);
}

/* ZGC and Shenandoah move objects for a small part of a cycle, so it is worth waiting for the end of that. */
static void await_calm(const struct job *job)
{
    const uint64_t deadline_us = clock_us() + least(job->order.longest_us / 4, MS_US(CALM_WAIT_MS));
    for (uint32_t pauses; pauses = gc_pauses, spaces_are_evacuating() && clock_us() < deadline_us &&
                                                  *job->traversal.cancellations == job->traversal.cancellations_seen;)
        wait_while(&gc_pauses, pauses, clock_us() + MS_US(1));
}

/* False if the threads could not be stopped in time. */
static bool read_stacks(struct job *job)
{
    struct gate *gate = job->gate;
    const uint32_t pauses = gc_pauses;
    if (job->order.mode == WALK_BESIDE && !spaces_are_evacuating())
        roots_read_waiting_stacks(&job->roots);
    if (job->order.mode == WALK_INSIDE_JVM)
        roots_await_stopped_threads(&job->roots);
    else if (!gate_advance(gate, GATE_PREPARING, GATE_READY) ||
             !wait_while(&gate->stage, GATE_READY, job->traversal.deadline_us) || gate->stage != GATE_HELD)
        return false;
    job->result.began_us = clock_us();
    job->traversal.pauses_seen = gc_pauses;
    job->traversal.compactions_seen = gc_progress().compactions;
    roots_read_stacks(&job->roots, pauses != gc_pauses);
    if (job->order.mode == WALK_BESIDE)
        gate_release(gate);
    return true;
}

static void walk_in_helper(void *argument)
{
    struct job *job = argument;
    struct traversal *traversal = &job->traversal;
    kinds_open(&traversal->kinds, &job->arena);
    tree_open(&traversal->tree, &job->arena, job->node_limit, traversal->kinds.listed);
    traversal_open(traversal, &job->arena);
    traversal->scan_special = roles_scan;
    roots_open(&job->roots, &job->arena, thread_stop_global());
    job->result.sightings = ARENA_ARRAY(&job->arena, struct sighting, HEAP_SAMPLE_SLOTS);
    await_calm(job);
    if (!read_stacks(job))
        traversal->spoiled = "the threads could not be stopped in time";
    else if (spaces_are_evacuating() && (job->order.mode == WALK_BESIDE || !gc_traits.safepoint_stops_evacuation))
        traversal->spoiled = "the collector was moving objects";
    if (traversal->spoiled)
        return;

    helper_try(find_samples, job);
    traversal_watch(traversal, job->result.sightings, job->result.sighting_count);
    roots_traverse(&job->roots, traversal, true);
    const uint64_t strong_pass_us = clock_us() - job->result.began_us;
    job->met_collection = traversal->pauses_seen != gc_pauses;
    if (!traversal->spoiled &&
        traversal->totals.bad_references > traversal->totals.objects / 100 + BAD_REFERENCES_ALLOWED)
        traversal->spoiled = "the heap changed too much during the walk";
    if (traversal->spoiled || gc_progress().compactions != traversal->compactions_seen)
        return;
    sum_up_strong(job);
    walk_weakly(job);
    if (traversal->spoiled)
        return;
    helper_try(judge_unseen_samples, job);
    job->is_complete = true;
    if (job->order.tests_ownership)
        holders_test_ownership(&job->holders, traversal, &job->roots, job->result.walk.strong_bytes, strong_pass_us);
}

/* 0 if the walk would bring the process too near its limit. */
static uint32_t affordable_nodes(void)
{
    const uint64_t used_bytes = spaces_usage(NULL, NULL).all.used_bytes;
    const uint64_t spare_bytes = excess(latest.process_headroom_bytes / 2, traversal_resident_bytes(used_bytes));
    const uint64_t wanted = clamped(used_bytes / 64 / TREE_BYTES_PER_NODE, NODES_USUAL, NODES_MAX);
    const uint64_t nodes = least(wanted, spare_bytes / TREE_BYTES_PER_NODE);
    return nodes < NODES_MIN ? 0 : (uint32_t)nodes;
}

static struct job *open_job(const struct walk_order *order, uint32_t node_limit)
{
    struct arena arena;
    if (!arena_open(&arena, KINDS_BYTES + ROOTS_BYTES + tree_reserved_bytes(node_limit) + traversal_reserved_bytes()))
        return NULL;
    walk_state.open_count++;
    struct job *job = ARENA_ARRAY(&arena, struct job, 1);
    job->arena = arena;
    job->order = *order;
    job->node_limit = node_limit;
    job->traversal.deadline_us = clock_us() + order->longest_us;
    job->traversal.cancellations = order->mode == WALK_BESIDE ? &walk_state.cancellations : &never_cancelled;
    job->traversal.cancellations_seen = *job->traversal.cancellations;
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
    const uint64_t deadline_us = job->traversal.deadline_us;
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
    helper_finish(&helper, job->traversal.deadline_us + MS_US(GRACE_MS));
    gate_release(job->gate);
    gc_watchers--;

    Oomen__Walk *walk = &job->result.walk;
    SET(walk, held_still, job->order.mode != WALK_BESIDE);
    SET(walk, duration_us, clock_us() - began_us);
    SET(walk, pause_us, walk->held_still ? walk->duration_us : own_gate.held_us);
    if (!job->is_complete)
        return (struct walk_outcome){
            NULL, job->traversal.spoiled ? job->traversal.spoiled : "the heap changed under the walk", helper.cpu_us};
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
    const uint32_t node_limit = affordable_nodes();
    struct job *job = node_limit ? open_job(order, node_limit) : NULL;
    if (!job) {
        notes_add("A search for holders was skipped: its tables would not fit under the process's memory limit.");
        return (struct walk_outcome){NULL, "the walker's tables would not fit under the process's memory limit"};
    }
    const struct walk_outcome outcome = run_job(job);
    walk_state.spoiled_in_a_row = outcome.result ? 0 : walk_state.spoiled_in_a_row + 1;
    walk_state.last_ended_us = clock_us();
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
