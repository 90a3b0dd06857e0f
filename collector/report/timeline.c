#include "collector/report/timeline.h"

#include "collector/json.h"
#include "collector/json_message.h"
#include "model/model.h"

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

struct timeline {
    uint64_t end_us;
    json_t *strands[STRANDS]; /* each a list of [seconds, value] */
    uint64_t last_slots[STRANDS];
    uint64_t longest_pause_us; /* in the last slot */
};

/* True for the strand's first record in each slot of time. */
static bool opens_slot(struct timeline *timeline, enum strand strand, uint64_t at_us)
{
    const uint64_t slot = 1 + at_us / (timeline->end_us / STRAND_KINDS[strand].most + 1);
    const bool is_new = slot > timeline->last_slots[strand];
    timeline->last_slots[strand] = is_new ? slot : timeline->last_slots[strand];
    return is_new;
}

static void add(const struct timeline *timeline, enum strand strand, uint64_t at_us, json_t *value)
{
    json_array_append_new(timeline->strands[strand], json_pack("[oo]", json_seconds_if(true, at_us), value));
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
    if (message && opens_slot(timeline, strand, at_us))
        add(timeline, strand, at_us, json_message(message));
}

static bool take_record(void *context, const Oomen__Record *record)
{
    struct timeline *timeline = context;
    const uint64_t at_us = record->at_us;
    if (at_us > timeline->end_us)
        return true;
    switch (record->body_case) {
    case OOMEN__RECORD__BODY_SNAPSHOT:
        if (opens_slot(timeline, GAUGES, at_us))
            add(timeline, GAUGES, at_us, gauges_value(record->snapshot));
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

/* The last moment is the one that matters most, whether or not it opened a slot. */
static void add_ending(struct timeline *timeline, const Oomen__Checkpoint *state)
{
    const void *const pictures[STRANDS] = {
        [REGIONS] = state->regions, [AGES] = state->ages, [HEADERS] = state->headers, [THREADS] = state->threads};
    for (enum strand strand = REGIONS; strand < STRANDS; strand++) {
        timeline->last_slots[strand] = 0;
        add_picture(timeline, strand, timeline->end_us, pictures[strand]);
    }
    if (state->snapshot)
        add(timeline, GAUGES, timeline->end_us, gauges_value(state->snapshot));
}

json_t *timeline_value(struct recording *recording, const struct model *model)
{
    const Oomen__Checkpoint *state = model_state(model);
    struct timeline timeline = {.end_us = model_now_us(model)};
    json_t *kept = json_object();
    for (size_t i = 0; i < state->n_tracks; i++)
        json_object_set_new(kept, text_area_key(state->tracks[i]->area), json_message(&state->tracks[i]->kept->base));
    for (enum strand strand = GAUGES; strand < STRANDS; strand++)
        timeline.strands[strand] = json_array();
    recording_visit(recording, take_record, &timeline);
    add_ending(&timeline, state);
    json_t *value =
        json_pack("{so so}", "kept", kept, "jvm", state->jvm ? json_message(&state->jvm->base) : json_object());
    bool is_whole = true;
    for (enum strand strand = GAUGES; strand < STRANDS; strand++)
        is_whole &= json_object_set_new(value, STRAND_KINDS[strand].key, timeline.strands[strand]) == 0;
    if (!is_whole) {
        json_decref(value);
        return NULL;
    }
    return value;
}
