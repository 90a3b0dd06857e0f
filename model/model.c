#include "model/model.h"

#include "model/detect/alert_levels.h"
#include "model/detect/forecast.h"
#include "model/detect/pace.h"
#include "model/detect/rise.h"
#include "model/detect/risk_signs.h"
#include "model/detect/thrashing.h"
#include "model/detect/time_left.h"
#include "model/detect/walk_schedule.h"
#include "model/explain/ending.h"
#include "model/explain/facts.h"
#include "model/explain/failure_groups.h"
#include "model/explain/verdict.h"
#include "model/measure/area_history.h"
#include "model/measure/area_limit.h"
#include "model/measure/gc_history.h"
#include "model/measure/owner_history.h"
#include "model/render/summary.h"
#include "model/render/verdict_text.h"
#include "model/store/alerts.h"
#include "model/store/checkpoint.h"
#include "model/store/episodes.h"
#include "model/store/message.h"
#include "model/store/thresholds.h"
#include "model/store/upgrade.h"

#include <stdlib.h>
#include <string.h>

/* Allocation and promotion come in lumps, one per collection; their rates are averaged over about this long. */
static const double RATE_MEMORY_S = 5;

static bool restore(struct model *model, const Oomen__Checkpoint *checkpoint)
{
    Oomen__GcTotals no_collections = OOMEN__GC_TOTALS__INIT;
    Oomen__Checkpoint whole = *checkpoint;
    whole.gc = whole.gc ? whole.gc : &no_collections;
    if (!checkpoint_is_sound(&whole) || !message_set(&model->memory, &whole)) {
        return false;
    }
    sites_clear(&model->sites);
    return forecast_update(model);
}

struct model *model_new(void)
{
    const Oomen__Checkpoint empty = OOMEN__CHECKPOINT__INIT;
    struct model *model = calloc(1, sizeof *model);
    if (model && !restore(model, &empty)) {
        model_free(model);
        return NULL;
    }
    return model;
}

void model_free(struct model *model)
{
    if (model) {
        sites_clear(&model->sites);
        message_free(model->memory);
        free(model);
    }
}

static void average(protobuf_c_boolean *has_rate, double *rate, double added, double elapsed_s)
{
    if (added >= 0 && elapsed_s > 0) {
        const double weight = *has_rate ? -expm1(-elapsed_s / RATE_MEMORY_S) : 1;
        *rate += weight * (added / elapsed_s - *rate);
        *has_rate = true;
    }
}

static void note_rates(struct model *model, const Oomen__Snapshot *snapshot)
{
    Oomen__Checkpoint *memory = model->memory;
    const Oomen__Snapshot *before = memory->snapshot;
    if (!before) {
        return;
    }
    const double elapsed_s = state_now_s(model) - state_seconds(memory->snapshot_at_us);
    average(&memory->has_allocated_bytes_per_s, &memory->allocated_bytes_per_s,
            state_known(snapshot->has_allocated_bytes, snapshot->allocated_bytes) -
                state_known(before->has_allocated_bytes, before->allocated_bytes),
            elapsed_s);
    average(&memory->has_promoted_bytes_per_s, &memory->promoted_bytes_per_s,
            state_known(snapshot->has_promoted_bytes, snapshot->promoted_bytes) -
                state_known(before->has_promoted_bytes, before->promoted_bytes),
            elapsed_s);
}

/* An owned message, or NULL when out of memory. */
static Oomen__Verdict *put_into_words(const struct diagnosis *diagnosis)
{
    struct worded_verdict worded;
    verdict_text_of(diagnosis, &worded);
    return message_copy(&worded.verdict);
}

static Oomen__Verdict *judge_episode(const struct model *model, const Oomen__Episode *episode)
{
    struct diagnosis diagnosis;
    verdict_of_episode(model, episode, &diagnosis);
    return put_into_words(&diagnosis);
}

static bool renew_verdict(const struct model *model, Oomen__Episode *episode)
{
    Oomen__Verdict *verdict = failure_groups_reconsider(model, episode) ? judge_episode(model, episode) : NULL;
    if (verdict) {
        message_free(episode->verdict);
        episode->verdict = verdict;
    }
    return verdict != NULL;
}

/* An episode's verdict is worked out while its evidence comes in. The next Snapshot settles it, because the error's
 * unwinding frees what caused it. */
static bool review_episodes(struct model *model, bool settles)
{
    bool is_whole = true;
    for (size_t i = 0; i < model->memory->n_episodes; i++) {
        Oomen__Episode *episode = model->memory->episodes[i];
        if (!episode->settled) {
            is_whole &= renew_verdict(model, episode);
            episode->settled = settles;
        }
    }
    return is_whole;
}

static bool note_failure(struct model *model, const Oomen__Failure *failure)
{
    if (!failure_groups_note(model, failure)) {
        return false;
    }
    Oomen__Episode *latest = model->memory->episodes[model->memory->n_episodes - 1];
    return latest->verdict || latest->settled || renew_verdict(model, latest);
}

static bool note_snapshot(struct model *model, const Oomen__Snapshot *snapshot)
{
    note_rates(model, snapshot);
    bool is_whole = area_history_note_snapshot(model, snapshot);
    is_whole &= message_set(&model->memory->snapshot, snapshot);
    model->memory->has_pauses_at_snapshot = true;
    model->memory->pauses_at_snapshot = model->memory->gc->pauses;
    model->memory->has_snapshot_at_us = true;
    model->memory->snapshot_at_us = model->now_us;
    is_whole &= forecast_update(model);
    return review_episodes(model, true) && is_whole;
}

/* Under thrashing, or on a starved machine, a failure's own walk can come after the Snapshot that settled it. */
static void await_late_walk(struct model *model)
{
    const Oomen__Checkpoint *memory = model->memory;
    Oomen__Episode *latest = memory->n_episodes > 0 ? memory->episodes[memory->n_episodes - 1] : NULL;
    if (latest && latest->at_us > memory->walk_at_us && state_seconds(model->now_us - latest->at_us) < EPISODE_GAP_S) {
        latest->settled = false;
    }
}

static bool note_walk(struct model *model, const Oomen__Walk *walk)
{
    if (!checkpoint_walk_is_sound(walk)) {
        return false;
    }
    if (walk->held_still) {
        await_late_walk(model);
    }
    /* A part of the heap is no point in a history. */
    bool is_whole = walk->is_partial || owner_history_note_walk(model, walk);
    is_whole &= walk->is_partial || area_history_note_walk(model, walk);
    is_whole &= message_set(&model->memory->walk, walk);
    model->memory->has_walk_at_us = true;
    model->memory->walk_at_us = model->now_us;
    is_whole &= forecast_update(model);
    return review_episodes(model, false) && is_whole;
}

/* The agent and those who watch from outside each know a part. */
static bool note_end(struct model *model, const Oomen__End *end)
{
    static const Oomen__End nothing = OOMEN__END__INIT;
    const Oomen__End *known = model->memory->end ? model->memory->end : &nothing;
    Oomen__End both = *end;
    both.has_exited |= known->has_exited;
    both.exited |= known->exited;
    both.has_oom_killed |= known->has_oom_killed;
    both.oom_killed |= known->oom_killed;
    both.has_crashed = both.crashed = end->crashed || known->crashed;
    both.has_skipped_shutdown = both.skipped_shutdown = end->skipped_shutdown || known->skipped_shutdown;
    both.fault = end->fault ? end->fault : known->fault;
    return message_set(&model->memory->end, &both);
}

static bool note(struct model *model, const Oomen__Record *record)
{
    Oomen__Checkpoint *memory = model->memory;
    switch (record->body_case) {
    case OOMEN__RECORD__BODY_CHECKPOINT:
        return restore(model, record->checkpoint);
    case OOMEN__RECORD__BODY_JVM:
        return message_set(&memory->jvm, record->jvm);
    case OOMEN__RECORD__BODY_NAMES:
        return sites_define(&model->sites, record->names);
    case OOMEN__RECORD__BODY_SITE_TOTALS: {
        const bool is_whole = sites_update(&model->sites, record->site_totals);
        return owner_history_note_sites(model, record->site_totals) && is_whole;
    }
    case OOMEN__RECORD__BODY_SNAPSHOT:
        return note_snapshot(model, record->snapshot);
    case OOMEN__RECORD__BODY_GC:
        gc_history_note(model, record->gc);
        return area_history_note_gc(model, record->gc);
    case OOMEN__RECORD__BODY_AGES:
        return message_set(&memory->ages, record->ages);
    case OOMEN__RECORD__BODY_REGIONS:
        return checkpoint_regions_are_sound(record->regions) && message_set(&memory->regions, record->regions);
    case OOMEN__RECORD__BODY_HEADERS:
        return message_set(&memory->headers, record->headers);
    case OOMEN__RECORD__BODY_THREADS:
        return message_set(&memory->threads, record->threads);
    case OOMEN__RECORD__BODY_CENSUS:
        return message_set(record->census->area == OOMEN__AREA__AREA_CODE_CACHE ? &memory->code_census
                                                                                : &memory->heap_census,
                           record->census);
    case OOMEN__RECORD__BODY_WALK:
        return note_walk(model, record->walk);
    case OOMEN__RECORD__BODY_FAILURE:
        return note_failure(model, record->failure);
    case OOMEN__RECORD__BODY_ALERT:
        return alerts_note(model, record->alert);
    case OOMEN__RECORD__BODY_END:
        return note_end(model, record->end);
    default:
        return true; /* from a later version */
    }
}

/* The kinds that may need upgrading are copied first. So is a Snapshot, whose numbers are read before it is stored: a
 * record made in memory may hold anything in a field that it marks as absent, where one read from a trace holds 0. */
static bool note_as_read(struct model *model, const Oomen__Record *record)
{
    const Oomen__Record__BodyCase body = record->body_case;
    if (body != OOMEN__RECORD__BODY_SNAPSHOT && !upgrade_applies_to(body)) {
        return note(model, record);
    }
    Oomen__Record *copy = message_copy(record);
    const bool is_whole = copy && upgrade_record(copy) && note(model, copy);
    message_free(copy);
    return is_whole;
}

void model_apply(struct model *model, const Oomen__Record *record)
{
    if (record->at_us > model->now_us || record->body_case == OOMEN__RECORD__BODY_CHECKPOINT) {
        model->now_us = record->at_us;
    }
    if (!note_as_read(model, record)) {
        model->memory->has_rejected = true;
        model->memory->rejected++;
    }
}

uint64_t model_now_us(const struct model *model)
{
    return model->now_us;
}

const Oomen__Checkpoint *model_state(const struct model *model)
{
    return model->memory;
}

uint64_t model_dropped(const struct model *model)
{
    return model->memory->rejected + (model->memory->snapshot ? model->memory->snapshot->dropped : 0);
}

Oomen__Checkpoint *model_checkpoint(const struct model *model, size_t budget_bytes)
{
    return checkpoint_make(model, budget_bytes);
}

bool model_next_alert(const struct model *model, Oomen__Alert *alert)
{
    return alert_levels_next(model, alert);
}

bool model_next_failure(const struct model *model, Oomen__Failure *failure)
{
    if (!thrashing_has_failed(model)) {
        return false;
    }
    oomen__failure__init(failure);
    failure->area = OOMEN__AREA__AREA_HEAP;
    failure->has_kind = true;
    failure->kind = OOMEN__FAILURE_KIND__FAILURE_THRASHING;
    failure->message = (char *)SUMMARY_THRASHING;
    return true;
}

bool model_expects_failure(const struct model *model)
{
    return thrashing_is_failing(model);
}

enum model_walk_need model_walk_need(const struct model *model)
{
    return walk_schedule_need(model);
}

bool model_heap_is_calm(const struct model *model)
{
    return pace_heap_is_calm(model);
}

bool model_wants_attribution(const struct model *model, Oomen__Area area)
{
    return pace_wants_attribution(model, area);
}

bool model_is_near_limit(const struct model *model)
{
    return pace_is_near_limit(model);
}

bool model_is_rising_fast(const struct model *model)
{
    return pace_is_rising_fast(model);
}

bool model_is_oversized(const struct model *model, const Oomen__Failure *failure)
{
    return failure_is_oversized(model, failure);
}

bool model_failure_wants_walk(const struct model *model, const Oomen__Failure *failure)
{
    return !failure_is_absurd(model, failure);
}

bool model_has_recovered(const struct model *model, Oomen__Area area)
{
    const Oomen__Episode *episode = episodes_latest(model, area);
    return episode && failure_groups_has_recovered(model, episode);
}

const Oomen__Gauge *model_gauge(const struct model *model, Oomen__Area area)
{
    return state_gauge(model, area);
}

const char *model_flag(const struct model *model, const char *name)
{
    return state_flag(model, name);
}

const struct model_site *model_site(const struct model *model, uint32_t id)
{
    return state_site(model, id);
}

const struct model_site *model_next_site(const struct model *model, const struct model_site *previous)
{
    return state_next_site(model, previous);
}

double model_site_growth_bytes(const struct model *model, const struct model_site *site)
{
    const Oomen__History *history = owner_history_of_site(model, site);
    const Oomen__Growth *growth = state_growth(model, site->area);
    const double now_s = state_now_s(model);
    return rise_of(history ? history->size : NULL,
                   growth ? baseline_of(growth) : (struct baseline){now_s / 3, now_s * 2 / 3})
        .amount;
}

struct model_forecast model_forecast(const struct model *model, Oomen__Area area)
{
    return time_left_of(model, area);
}

uint64_t model_failure_count(const struct model *model, Oomen__Area area)
{
    return episodes_count(model, area);
}

enum model_ending model_ending(const struct model *model, bool is_live)
{
    return ending_of(model, is_live);
}

enum model_cause model_cause(const struct model *model, bool is_live)
{
    return ending_cause(model, is_live);
}

void model_say_warning(const struct model *model, Oomen__Area area, char *text, size_t size_bytes)
{
    struct diagnosis diagnosis;
    struct worded_verdict worded;
    struct text line = text_in(text, size_bytes);
    verdict_of_alert(model, area, &diagnosis);
    verdict_text_of(&diagnosis, &worded);
    say_warning(&line, &worded.verdict);
}

bool model_say_misfit(const struct model *model, char *text, size_t size_bytes)
{
    if (!risk_is_heap_set_too_large(model)) {
        return false;
    }
    struct diagnosis diagnosis = {0};
    struct text line = text_in(text, size_bytes);
    facts_gather(model, &diagnosis);
    say_misfit(&line, &diagnosis.around);
    return true;
}

void model_say_cleared(const struct model *model, Oomen__Area area, char *text, size_t size_bytes)
{
    const Oomen__Track *track = state_track(model, area);
    const struct model_forecast forecast = time_left_of(model, area);
    struct text line = text_in(text, size_bytes);
    say_cleared(&line, area, &forecast,
                track && track->growth &&
                    forecast.kept < (1 - SUSPECT_SHARE) * (track->growth->from + track->growth->grown));
}

void model_say_verdict(const struct model *model, Oomen__Area area, char *text, size_t size_bytes)
{
    const Oomen__Episode *episode = episodes_latest(model, area);
    struct text lines = text_in(text, size_bytes);
    say_verdict(&lines, area, episode ? episode->verdict : NULL);
}

Oomen__Verdict *model_verdict(const struct model *model, bool is_live)
{
    struct diagnosis diagnosis;
    const Oomen__Episode *episode = verdict_of_run(model, is_live, &diagnosis);
    Oomen__Verdict *verdict = !episode           ? put_into_words(&diagnosis)
                              : episode->verdict ? message_copy(episode->verdict)
                                                 : judge_episode(model, episode);
    const struct death death = {ending_of(model, is_live), ending_cause(model, is_live), model->memory->end,
                                area_limit_charged_bytes(model), area_limit_of_charge(model)};
    if (!verdict || death.cause == MODEL_CAUSE_NONE || death.cause == MODEL_CAUSE_MEMORY) {
        return verdict;
    }
    struct worded_verdict worded;
    verdict_text_after_death(&death, verdict, &worded);
    Oomen__Verdict *after_death = message_copy(&worded.verdict);
    message_free(verdict);
    return after_death;
}

Oomen__Verdict *model_inspection(const struct model *model)
{
    struct diagnosis diagnosis;
    verdict_of_inspection(model, &diagnosis);
    return put_into_words(&diagnosis);
}

void model_verdict_free(Oomen__Verdict *verdict)
{
    message_free(verdict);
}
