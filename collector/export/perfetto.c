/* Chrome's trace-event JSON, which Perfetto opens: areas as counters, pauses as slices, alerts and failures as
 * instants. It is written event by event, so a full trace takes no more memory than a short one. */
#include "collector/export/export.h"
#include "collector/json.h"
#include "collector/ranking.h"
#include "model/model.h"

#include <inttypes.h>

enum { AREAS = OOMEN__AREA__AREA_CONTAINER + 1 };

enum track { TRACK_PAUSES = 1, TRACK_CYCLES, TRACK_WALKS, TRACK_ALERTS };

struct counter {
    bool is_written;
    uint64_t used;
};

struct writer {
    FILE *out;
    uint32_t pid;
    size_t count;
    bool is_whole;
    struct counter counters[AREAS];
};

/* Takes the references to `name` and `args`. A slice ends at at_us. */
static void write_event(struct writer *writer, const char *phase, enum track track, json_t *name, uint64_t at_us,
                        uint64_t length_us, json_t *args)
{
    length_us = length_us < at_us ? length_us : at_us;
    json_t *event = json_pack("{ss so si so so so}", "ph", phase, "pid", json_count(writer->pid), "tid", track, "ts",
                              json_count(at_us - length_us), "name", name, "args", args);
    if (phase[0] == 'X')
        json_object_set_new(event, "dur", json_count(length_us));
    fputs(writer->count++ > 0 ? "," : "", writer->out);
    writer->is_whole &= json_print(writer->out, event, false);
}

/* A counter holds its value until the next event, so only changes are written. They are most of the file, and have no
 * name from the JVM, so they go round Jansson. */
static void write_gauges(struct writer *writer, const Oomen__Record *record)
{
    for (size_t i = 0; i < record->snapshot->n_gauges; i++) {
        const Oomen__Gauge *gauge = record->snapshot->gauges[i];
        if (!gauge->has_used || (size_t)gauge->area >= AREAS)
            continue;
        struct counter *counter = &writer->counters[gauge->area];
        if (!counter->is_written || counter->used != gauge->used) {
            fprintf(writer->out,
                    ",{\"ph\":\"C\",\"pid\":%" PRIu32 ",\"tid\":%d,\"ts\":%" PRIu64
                    ",\"name\":\"%s\",\"args\":{\"used\":%" PRIu64 "}}\n",
                    writer->pid, TRACK_PAUSES, record->at_us, text_area_key(gauge->area), gauge->used);
        }
        *counter = (struct counter){true, gauge->used};
    }
}

static void write_gc(struct writer *writer, const Oomen__Record *record)
{
    static const char *const kinds[] = {"pause", "young", "full", "cycle pause", "cycle end"};
    const Oomen__Gc *gc = record->gc;
    const bool is_pause = gc->kind != OOMEN__GC_KIND__GC_CYCLE_END;
    json_t *args = json_pack("{so so so}", "cause", json_name(gc->cause), "heap_before_bytes",
                             JSON_KNOWN(gc, heap_before_bytes), "heap_after_bytes", JSON_KNOWN(gc, heap_after_bytes));
    write_event(writer, is_pause ? "X" : "I", is_pause ? TRACK_PAUSES : TRACK_CYCLES,
                json_string(kinds[(size_t)gc->kind < sizeof kinds / sizeof *kinds ? gc->kind : 0]), record->at_us,
                is_pause ? gc->pause_us : 0, args);
}

static bool write_record(void *context, const Oomen__Record *record)
{
    struct writer *writer = context;
    if (record->body_case == OOMEN__RECORD__BODY_SNAPSHOT) {
        write_gauges(writer, record);
    } else if (record->body_case == OOMEN__RECORD__BODY_GC) {
        write_gc(writer, record);
    } else if (record->body_case == OOMEN__RECORD__BODY_WALK) {
        const Oomen__Walk *walk = record->walk;
        write_event(writer, "X", TRACK_WALKS, json_string("heap walk"), record->at_us, walk->duration_us,
                    json_pack("{so}", "strong_bytes", JSON_KNOWN(walk, strong_bytes)));
    }
    return writer->is_whole && !ferror(writer->out);
}

/* From the model, which remembers those whose segments were thinned away. */
static void write_alarms(struct writer *writer, const Oomen__Checkpoint *state)
{
    for (size_t i = 0; i < state->n_alerts; i++) {
        const Oomen__Alert *alert = state->alerts[i]->alert;
        write_event(writer, "I", TRACK_ALERTS,
                    json_sprintf("%s: %s", text_level_key(alert->level), text_area_name(alert->area)),
                    state->alerts[i]->at_us, 0, json_object());
    }
    for (size_t i = 0; i < state->n_episodes; i++) {
        const Oomen__Failure *failure = state->episodes[i]->failure;
        write_event(writer, "I", TRACK_ALERTS, json_sprintf("failure: %s", text_area_name(failure->area)),
                    state->episodes[i]->at_us, 0,
                    json_pack("{so so}", "message", json_name(failure->message), "thread", json_name(failure->thread)));
    }
}

static void write_owners(struct writer *writer, const Oomen__Verdict *verdict)
{
    for (size_t rank = 0; verdict && rank < verdict->n_suspects; rank++) {
        const Oomen__Suspect *suspect = verdict->suspects[rank];
        for (size_t i = 0; suspect->owner && i < ranking_history_count(suspect); i++)
            write_event(writer, "C", TRACK_PAUSES, json_name(suspect->owner->field), suspect->history->at_ms[i] * 1000,
                        0, json_pack("{so}", "kept", json_count(ranking_history_bytes(suspect, i))));
    }
}

bool export_perfetto(FILE *out, const struct export_request *request)
{
    static const char *const tracks[] = {[TRACK_PAUSES] = "GC pauses",
                                         [TRACK_CYCLES] = "Concurrent cycles",
                                         [TRACK_WALKS] = "Heap walks",
                                         [TRACK_ALERTS] = "Alerts and failures"};
    const Oomen__Checkpoint *state = model_state(request->model);
    struct writer writer = {.out = out, .pid = state->jvm ? state->jvm->pid : 0, .is_whole = true};
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n", out);
    write_event(&writer, "M", TRACK_PAUSES, json_string("process_name"), 0, 0,
                json_pack("{so}", "name", json_name(state->jvm && state->jvm->service ? state->jvm->service : "JVM")));
    for (enum track track = TRACK_PAUSES; track <= TRACK_ALERTS; track++)
        write_event(&writer, "M", track, json_string("thread_name"), 0, 0, json_pack("{ss}", "name", tracks[track]));
    recording_visit(request->recording, write_record, &writer);
    write_alarms(&writer, state);
    write_owners(&writer, request->verdict);
    fputs("]}\n", out);
    return writer.is_whole && !ferror(out);
}
