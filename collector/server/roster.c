#include "collector/server/roster.h"

#include "collector/json.h"
#include "model/model.h"

#include <inttypes.h>
#include <math.h>

static bool is_silent(const struct run *run)
{
    return run->model && run_silent_s(run) >= RUN_SILENT_S;
}

double roster_seconds_left(const struct run *run)
{
    return run->model && !is_silent(run) ? run->summary.seconds_left : INFINITY;
}

struct roster_remark roster_remark(const struct run *run)
{
    struct roster_remark remark;
    struct text text = text_in(remark.text, sizeof remark.text);
    const bool is_damaged = !run->model && run->is_damaged;
    const bool is_lost = !run->model && run->is_disconnected && !is_damaged;
    if (is_silent(run))
        text_add(&text, "Nothing has been heard for %s: it may be stopped, frozen or cut off.",
                 text_duration(round(run_silent_s(run))).text);
    else if (is_damaged)
        text_add(&text, "Its trace is damaged, so what happened may be missing.");
    else if (is_lost)
        text_add(&text, "The collector lost touch with it, and it may still be running.");
    if (run->story.verdict)
        text_add(&text, "%s%s",
                 is_silent(run) || is_lost ? " Before that: "
                 : is_damaged              ? " From what is left: "
                                           : "",
                 run->story.verdict);
    return remark;
}

static int add_json(const char *text, size_t size_bytes, void *out)
{
    return evbuffer_add(out, text, size_bytes);
}

static json_t *describe(const struct listed_run *entry)
{
    const struct run *run = entry->run;
    const struct run_summary *summary = &run->summary;
    char id[17];
    snprintf(id, sizeof id, "%016" PRIx64, run->id);
    const struct roster_remark remark = roster_remark(run);
    const bool is_ending_known = run->model || (!run->is_disconnected && summary->ending != MODEL_RUNNING);
    return json_pack(
        "{ss ss ss so so ss ss so so so so ss? ss? so}", "id", id, "service", summary->service, "host", summary->host,
        "pid", json_count(summary->pid), "labels", run->story.labels ? json_incref(run->story.labels) : json_object(),
        "state", run_state_key(entry->state), "ending", is_ending_known ? text_ending_key(summary->ending) : "unknown",
        "start_epoch_ms", json_count_if(summary->start_epoch_ms > 0, summary->start_epoch_ms), "duration_s",
        json_seconds_if(true, summary->duration_us), "silent_s", json_measure(run_silent_s(run)), "seconds_left",
        json_measure(roster_seconds_left(run)), "verdict", *remark.text ? remark.text : NULL, "owner", run->story.owner,
        "trace_bytes", json_count(run->size_bytes));
}

void roster_write_json(struct evbuffer *out, const struct listed_run *list)
{
    json_t *entries = json_array();
    size_t ended = 0;
    for (; list->run; list++)
        if (list->run->model || ++ended <= ROSTER_MAX_ENDED)
            json_array_append_new(entries, describe(list));
    json_dump_callback(entries, add_json, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    evbuffer_add_printf(out, "\n");
    json_decref(entries);
}
