#include "collector/report/timeline.h"

#include "collector/cli.h"
#include "collector/json.h"
#include "collector/json_message.h"
#include "collector/ranking.h"
#include "collector/report/report.h"
#include "model/model.h"

#include <string.h>

/* About one point per pixel. Lists of threads are large, so there are fewest of them. */
enum { CHART_POINTS = 1000, PICTURES = 120, THREAD_LISTS = 24 };

enum strand { GAUGES, PAUSES, REGIONS, AGES, HEADERS, THREADS, STRANDS };

static const struct {
    const char *key;
    uint64_t most;
} STRAND_KINDS[STRANDS] = {
    {"gauges", CHART_POINTS}, {"pauses", CHART_POINTS}, {"regions", PICTURES},
    {"ages", PICTURES},       {"headers", PICTURES},    {"threads", THREAD_LISTS},
};

/* A failure's own snapshot and threads are recorded within this time of it. A snapshot comes every second, so a longer
 * wait in which the agent counted losses is a gap. */
enum { NEAR_FAILURE_US = 3000000, STANDSTILL_US = 3000000, MOST_GAPS = 1000 };

struct timeline {
    const Oomen__Checkpoint *state; /* at the end */
    uint64_t end_us;
    json_t *strands[STRANDS]; /* each a list of [seconds, value] */
    json_t *gaps;             /* a list of [from, to] */
    uint64_t last_slots[STRANDS];
    uint64_t seen_us[STRANDS]; /* when the strand's latest record came, and the latest that was kept */
    uint64_t kept_us[STRANDS];
    uint64_t longest_pause_us; /* in the last slot */
    uint64_t census_us;
    uint64_t latest_us;
    uint64_t dropped;
};

/* True for the strand's first record in each slot of time. */
static bool opens_slot(struct timeline *timeline, enum strand strand, uint64_t at_us)
{
    const uint64_t slot = 1 + at_us / (timeline->end_us / STRAND_KINDS[strand].most + 1);
    const bool is_new = slot > timeline->last_slots[strand];
    timeline->last_slots[strand] = is_new ? slot : timeline->last_slots[strand];
    return is_new;
}

static bool is_first_after_failure(const struct timeline *timeline, enum strand strand, uint64_t at_us)
{
    for (size_t i = 0; i < timeline->state->n_episodes; i++) {
        const uint64_t failed_us = timeline->state->episodes[i]->at_us;
        if (timeline->kept_us[strand] < failed_us && failed_us <= at_us && at_us - failed_us < NEAR_FAILURE_US)
            return true;
    }
    return false;
}

static bool is_wanted(struct timeline *timeline, enum strand strand, uint64_t at_us)
{
    timeline->seen_us[strand] = at_us;
    return opens_slot(timeline, strand, at_us) || is_first_after_failure(timeline, strand, at_us);
}

static void add(struct timeline *timeline, enum strand strand, uint64_t at_us, json_t *value)
{
    timeline->kept_us[strand] = at_us;
    json_array_append_new(timeline->strands[strand], json_pack("[oo]", json_seconds_if(true, at_us), value));
}

/* Past the limit the last gap is widened, which hides data but never invents any. */
static void add_gap(struct timeline *timeline, uint64_t from_us, uint64_t to_us)
{
    if (to_us <= from_us || to_us > timeline->end_us)
        return;
    if (json_array_size(timeline->gaps) < MOST_GAPS)
        json_array_append_new(timeline->gaps,
                              json_pack("[oo]", json_seconds_if(true, from_us), json_seconds_if(true, to_us)));
    else
        json_array_set_new(json_array_get(timeline->gaps, MOST_GAPS - 1), 1, json_seconds_if(true, to_us));
    memset(timeline->last_slots, 0, sizeof timeline->last_slots);
}

static json_t *gauges_value(const Oomen__Snapshot *snapshot)
{
    json_t *gauges = json_object();
    for (size_t i = 0; i < snapshot->n_gauges; i++) {
        const Oomen__Gauge *gauge = snapshot->gauges[i];
        json_object_set_new(
            gauges, text_area_key(gauge->area),
            json_pack("[ooo]", JSON_KNOWN(gauge, used), JSON_KNOWN(gauge, committed), JSON_KNOWN(gauge, limit)));
    }
    return gauges;
}

/* A slot shows its longest pause. */
static void add_pause(struct timeline *timeline, uint64_t at_us, uint64_t pause_us)
{
    json_t *pauses = timeline->strands[PAUSES];
    if (!opens_slot(timeline, PAUSES, at_us)) {
        if (pause_us <= timeline->longest_pause_us)
            return;
        json_array_remove(pauses, json_array_size(pauses) - 1);
    }
    timeline->longest_pause_us = pause_us;
    add(timeline, PAUSES, at_us, json_seconds_if(true, pause_us));
}

static void add_picture(struct timeline *timeline, enum strand strand, uint64_t at_us, const void *message)
{
    if (is_wanted(timeline, strand, at_us))
        add(timeline, strand, at_us, json_message(message));
}

static void add_snapshot(struct timeline *timeline, uint64_t at_us, const Oomen__Snapshot *snapshot)
{
    const uint64_t before_us = timeline->seen_us[GAUGES];
    if (before_us && at_us > before_us + STANDSTILL_US && snapshot->dropped > timeline->dropped)
        add_gap(timeline, before_us, at_us);
    timeline->dropped = snapshot->dropped;
    if (is_wanted(timeline, GAUGES, at_us))
        add(timeline, GAUGES, at_us, gauges_value(snapshot));
}

static bool take_record(void *context, const Oomen__Record *record)
{
    struct timeline *timeline = context;
    const uint64_t at_us = record->at_us;
    if (at_us > timeline->end_us)
        return true;
    timeline->latest_us = at_us;
    switch (record->body_case) {
    case OOMEN__RECORD__BODY_SNAPSHOT:
        add_snapshot(timeline, at_us, record->snapshot);
        break;
    case OOMEN__RECORD__BODY_CENSUS:
        timeline->census_us = record->census->area == OOMEN__AREA__AREA_HEAP ? at_us : timeline->census_us;
        break;
    case OOMEN__RECORD__BODY_GC:
        if (record->gc->kind != OOMEN__GC_KIND__GC_CYCLE_END)
            add_pause(timeline, at_us, record->gc->pause_us);
        break;
    case OOMEN__RECORD__BODY_REGIONS:
        add_picture(timeline, REGIONS, at_us, record->regions);
        break;
    case OOMEN__RECORD__BODY_AGES:
        add_picture(timeline, AGES, at_us, record->ages);
        break;
    case OOMEN__RECORD__BODY_HEADERS:
        add_picture(timeline, HEADERS, at_us, record->headers);
        break;
    case OOMEN__RECORD__BODY_THREADS:
        add_picture(timeline, THREADS, at_us, record->threads);
        break;
    default:
        break;
    }
    return true;
}

/* What was thinned, lost or damaged leaves a hole in the segments' numbers, or a segment that stops early. */
static void take_segments(struct timeline *timeline, struct trace_reader *reader)
{
    const size_t count = trace_reader_count(reader);
    size_t read_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        cli_progress("reading", i, count);
        const struct segment_header *header = &trace_reader_segment(reader, i)->header;
        const uint32_t expected = i > 0 ? trace_reader_segment(reader, i - 1)->header.sequence + 1 : 0;
        if (header->sequence != expected || read_bytes < header->previous_bytes) {
            add_gap(timeline, timeline->latest_us, header->start_us);
            memset(timeline->seen_us, 0, sizeof timeline->seen_us);
            timeline->census_us = 0;
        }
        read_bytes = trace_reader_visit(reader, i, take_record, timeline);
    }
    cli_progress("reading", count, count);
}

/* The latest of each kind matters most, whether or not it opened a slot. One that only a checkpoint has brought across
 * a gap has no time of its own, and a third element says so. */
static void add_latest(struct timeline *timeline)
{
    const Oomen__Checkpoint *state = timeline->state;
    const void *const pictures[STRANDS] = {
        [REGIONS] = state->regions, [AGES] = state->ages, [HEADERS] = state->headers, [THREADS] = state->threads};
    for (enum strand strand = REGIONS; strand < STRANDS; strand++) {
        if (pictures[strand] && timeline->seen_us[strand] == 0)
            json_array_append_new(timeline->strands[strand], json_pack("[oob]", json_seconds_if(true, timeline->end_us),
                                                                       json_message(pictures[strand]), true));
        else if (pictures[strand] && timeline->seen_us[strand] > timeline->kept_us[strand])
            add(timeline, strand, timeline->seen_us[strand], json_message(pictures[strand]));
    }
    if (state->snapshot && timeline->seen_us[GAUGES] > timeline->kept_us[GAUGES])
        add(timeline, GAUGES, timeline->seen_us[GAUGES], gauges_value(state->snapshot));
}

/* Of the verdict's suspects, in their order: each a list of [seconds, bytes]. */
static json_t *histories_value(struct recording *recording, const struct model *model)
{
    Oomen__Verdict *verdict = model_verdict(model, report_is_live(recording, model));
    json_t *histories = verdict ? json_array() : NULL;
    for (size_t rank = 0; verdict && rank < verdict->n_suspects; rank++) {
        const Oomen__Suspect *suspect = verdict->suspects[rank];
        json_t *points = json_array();
        for (size_t i = 0; i < ranking_history_count(suspect); i++)
            json_array_append_new(points, json_pack("[oo]", json_measure((double)suspect->history->at_ms[i] / 1e3),
                                                    json_count(ranking_history_bytes(suspect, i))));
        json_array_append_new(histories, points);
    }
    model_verdict_free(verdict);
    return histories;
}

json_t *timeline_value(struct recording *recording, const struct model *model)
{
    const Oomen__Checkpoint *state = model_state(model);
    struct timeline timeline = {.state = state, .end_us = model_now_us(model), .gaps = json_array()};
    json_t *kept = json_object();
    for (size_t i = 0; i < state->n_tracks; i++)
        json_object_set_new(kept, text_area_key(state->tracks[i]->area), json_message(&state->tracks[i]->kept->base));
    for (enum strand strand = GAUGES; strand < STRANDS; strand++)
        timeline.strands[strand] = json_array();
    take_segments(&timeline, recording_reader(recording));
    add_latest(&timeline);
    const bool is_counted = state->walk && state->walk->census;
    json_t *value = json_pack(
        "{so so so so s{sb so}}", "histories", histories_value(recording, model), "kept", kept, "jvm",
        state->jvm ? json_message(&state->jvm->base) : json_object(), "gaps", timeline.gaps, "census", "is_estimate",
        !is_counted, "at_s",
        json_seconds_if(is_counted || timeline.census_us > 0, is_counted ? state->walk_at_us : timeline.census_us));
    bool is_whole = true;
    for (enum strand strand = GAUGES; strand < STRANDS; strand++)
        is_whole &= json_object_set_new(value, STRAND_KINDS[strand].key, timeline.strands[strand]) == 0;
    if (!is_whole) {
        json_decref(value);
        return NULL;
    }
    return value;
}
