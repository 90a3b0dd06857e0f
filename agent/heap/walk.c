#include "agent/heap/walk.h"

#include "agent/heap/class_totals.h"
#include "agent/heap/live_source.h"
#include "agent/hotspot/jdk.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/os/helper_process.h"
#include "agent/shared/gc_epoch.h"
#include "agent/shared/sample_slots.h"

enum {
    CALM_WAIT_MS = 1000,
    BAD_REFERENCES_ALLOWED = 64, /* besides one in a hundred */
};

static void find_samples(void *argument)
{
    struct job *job = argument;
    struct walk_result *result = &job->result;
    for (size_t slot = 0; slot < sample_slots_heap_extent(); result->sighting_count = ++slot) {
        result->sightings[slot].occupant = sample_slots_occupant(slot);
        job->watches[slot].object = sample_slots_follow(result->sightings[slot].occupant);
    }
}

/* A sample that was not met is unreachable, unless it moved while we were looking. */
static void judge_unseen_samples(void *argument)
{
    const struct job *job = argument;
    for (size_t slot = 0; slot < job->result.sighting_count; slot++) {
        struct sighting *sighting = &job->result.sightings[slot];
        const struct watch *watch = &job->watches[slot];
        if (watch->node == NO_NODE && watch->object && sample_slots_occupant(slot) == sighting->occupant &&
            sample_slots_follow(sighting->occupant) == watch->object)
            sighting->reach = REACH_NONE;
    }
}

static void note_sightings(struct job *job)
{
    for (size_t slot = 0; slot < job->result.sighting_count; slot++) {
        struct sighting *sighting = &job->result.sightings[slot];
        const struct watch *watch = &job->watches[slot];
        if (watch->node != NO_NODE)
            sighting->reach = watch->is_strong ? REACH_STRONG : REACH_WEAK;
        if (!watch->is_strong)
            continue;
        sighting->node = watch->node;
        sighting->holder = holders_find(&job->holders, watch->node);
        /* After a collection, a node may hold objects whose samples have moved out of our sight. */
        sighting->node_bytes =
            job->met_collection || job->result.walk.is_partial ? 0 : job->heap.traversal.tree.nodes[watch->node].bytes;
    }
}

static void list_holders(struct job *job)
{
    struct holders *holders = &job->holders;
    holders_choose(holders, &job->heap.traversal);
    for (size_t i = 0; i < holders->count; i++) {
        holders->messages[i].site_ids = ARENA_ARRAY(&job->arena, uint32_t, HOLDER_SITES_MAX);
        holders->messages[i].site_samples = ARENA_ARRAY(&job->arena, uint32_t, HOLDER_SITES_MAX);
    }
    job->result.walk.holders = holders->list;
    job->result.walk.n_holders = holders->count;
    job->result.walk.owners = holders->owners.list;
    job->result.walk.n_owners = holders->owners.count;
}

/* True if the set had it already. The set has more slots than there are classes. */
static bool note_family(uint32_t *families, size_t slot_count, uint64_t key)
{
    const uint32_t mark = (uint32_t)(key >> 32U) | 1U;
    size_t at = key % slot_count;
    while (families[at] && families[at] != mark)
        at = (at + 1) % slot_count;
    const bool was_known = families[at] == mark;
    families[at] = mark;
    return was_known;
}

static void count_classes(void *argument)
{
    struct job *job = argument;
    struct traversal *traversal = &job->heap.traversal;
    Oomen__Walk *walk = &job->result.walk;
    const size_t slot_count = job->heap.classes.slot_mask + 1;
    uint32_t *families = ARENA_ARRAY(&job->arena, uint32_t, slot_count);
    for (size_t i = 0; i < job->heap.classes.listed; i++) {
        const klass_ptr klass = job->heap.classes.list[i];
        const uintptr_t loader = class_table_find(&job->heap.classes, klass)->can_unload ? klass_loader(klass) : 0;
        const bool is_dead = loader && !traversal_has_marked(traversal, loader);
        if (klass_layout(klass) >= 0) {
            walk->classes += !is_dead;
            walk->repeated_classes += loader && !is_dead && note_family(families, slot_count, class_family_key(klass));
            walk->dead_classes += is_dead;
        }
    }
    /* A young collection may have moved loaders away from their marks. */
    walk->has_classes = walk->has_dead_classes = walk->has_repeated_classes = !job->met_collection && !walk->is_partial;
}

static void sum_up_strong(struct job *job)
{
    const struct traversal *traversal = &job->heap.traversal;
    const struct traversal_totals *totals = &traversal->totals;
    Oomen__Walk *walk = &job->result.walk;
    SET(walk, strong_bytes, totals->bytes);
    SET(walk, strong_objects, totals->objects);
    SET(walk, waste_bytes, job->heap.waste_bytes);
    SET(walk, direct_bytes, job->heap.direct_bytes);
    SET(walk, mapped_bytes, job->heap.mapped_bytes);
    if (jdk.feature >= FIRST_JDK_WITH_ARENAS)
        SET(walk, tracked_mapped_bytes, job->heap.tracked_mapped_bytes);
    SET(walk, coverage, (double)totals->objects / (double)most(totals->objects + totals->bad_references, 1));
    for (uint32_t i = 1; i < traversal->tree.node_count; i++) {
        const struct node *node = &traversal->tree.nodes[i];
        struct class_layout *layout = (struct class_layout *)node->type;
        if (!layout)
            continue;
        layout->objects += node->objects;
        layout->bytes += node->bytes;
        layout->padding_bytes += layout->helper < 0 ? node->owned : 0;
    }
    class_totals_of_heap(&job->census, &job->heap.classes, CLASS_TOTALS_MAX);
    walk->census = &job->census;
    helper_try(count_classes, job);
    list_holders(job);
}

static void walk_weakly(struct job *job)
{
    struct traversal *traversal = &job->heap.traversal;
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
    SET(walk, soft_references, job->heap.references[0]);
    SET(walk, weak_references, job->heap.references[ROLE_WEAK - ROLE_SOFT]);
    SET(walk, phantom_references, job->heap.references[ROLE_PHANTOM - ROLE_SOFT]);
    SET(walk, final_references, job->heap.references[ROLE_FINAL - ROLE_SOFT]);
}

/* ZGC and Shenandoah move objects for a small part of a cycle, so it is worth waiting for the end of that. */
static void await_calm(const struct job *job)
{
    const uint64_t deadline_us = clock_us() + least(job->order.longest_us / 4, MS_US(CALM_WAIT_MS));
    while (spaces_are_evacuating() && clock_us() < deadline_us && !live_heap_is_called_off(&job->heap))
        wait_while(&gc_pauses, gc_pauses, clock_us() + MS_US(1));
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
             !wait_while(&gate->stage, GATE_READY, job->heap.traversal.deadline_us) || gate->stage != GATE_HELD)
        return false;
    job->result.began_us = clock_us();
    job->heap.traversal.deadline_us = least(job->heap.traversal.deadline_us, clock_us() + job->order.longest_us);
    job->heap.held_since_us = clock_us();
    job->heap.held_bytes = job->order.mode == WALK_BESIDE ? 0 : job->used_bytes;
    job->heap.pauses_seen = gc_pauses;
    job->heap.compactions_seen = gc_progress().compactions;
    roots_read_stacks(&job->roots, pauses != gc_pauses);
    if (job->order.mode == WALK_BESIDE)
        gate_release(gate);
    return true;
}

static void walk(struct job *job)
{
    struct traversal *traversal = &job->heap.traversal;
    class_table_open(&job->heap.classes, &job->arena);
    traversal_open(traversal, &LIVE_SOURCE, live_source_extent(), job->node_limit, job->heap.classes.listed);
    job->heap.roots = &job->roots;
    job->watches = ARENA_ARRAY(&job->arena, struct watch, HEAP_SAMPLE_SLOTS);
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
    traversal_watch(traversal, job->watches, job->result.sighting_count);
    /* A walk that holds the JVM cannot be taken again, so it keeps some of its time for summing up what it has. */
    const uint64_t deadline_us = traversal->deadline_us;
    const bool may_be_partial = job->order.mode != WALK_BESIDE;
    traversal->deadline_us -= may_be_partial ? excess(deadline_us, clock_us()) / 5 : 0;
    if (job->order.ring)
        outline_begin(&job->heap, job->order.ring);
    roots_traverse(&job->roots, &job->heap, true);
    if (job->order.ring)
        job->order.ring->is_whole = outline_end(&job->heap);
    traversal->deadline_us = deadline_us;
    if (may_be_partial && traversal->spoiled == LIVE_SOURCE_OUT_OF_TIME) {
        SET(&job->result.walk, is_partial, true);
        sum_up_strong(job);
        note_sightings(job);
        job->is_complete = true;
        return;
    }
    const uint64_t strong_pass_us = clock_us() - job->result.began_us;
    job->met_collection = job->heap.pauses_seen != gc_pauses;
    if (!traversal->spoiled &&
        traversal->totals.bad_references > traversal->totals.objects / 100 + BAD_REFERENCES_ALLOWED)
        traversal->spoiled = "the heap changed too much during the walk";
    if (traversal->spoiled || gc_progress().compactions != job->heap.compactions_seen)
        return;
    sum_up_strong(job);
    walk_weakly(job);
    if (traversal->spoiled && traversal->spoiled != LIVE_SOURCE_OUT_OF_TIME)
        return;
    note_sightings(job);
    if (!traversal->spoiled)
        helper_try(judge_unseen_samples, job);
    job->is_complete = true;
    if (job->order.tests_ownership && !traversal->spoiled)
        holders_test_ownership(&job->holders, traversal, job->result.walk.strong_bytes, strong_pass_us,
                               job->order.is_awaited ? 0 : strong_pass_us / 2);
}

void walk_in_helper(void *argument)
{
    struct job *job = argument;
    walk(job);
    /* The thread that asked for it is itself waiting for the others to be let go. */
    if (job->order.mode == WALK_STOPPING)
        gate_release(job->gate);
}
