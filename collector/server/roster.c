#include "collector/server/roster.h"

#include "model/model.h"

#include <event2/http.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

static const char PAGE_START[] =
    "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>"
    "<meta http-equiv=refresh content=10><title>oomen: JVMs</title><style>"
    ":root{color-scheme:light dark}body{font:15px/1.4 system-ui,sans-serif;margin:2rem}"
    "table{border-collapse:collapse;width:100%}th{text-align:left}"
    "td,th{padding:.4rem 1rem .4rem 0;border-bottom:1px solid #8884;vertical-align:top}"
    "td:not(:last-child){white-space:nowrap}.failed{color:#e5484d;font-weight:600}"
    ".warning,.killed{color:#d9730d;font-weight:600}.healthy{color:#30a46c}"
    "</style><h1>JVMs, worst first</h1><table><tr><th>State<th>Service<th>Host<th>Pid<th>Run<th>Time left<th>Verdict\n";

static bool is_listed(const struct run *run, size_t *ended)
{
    return run->model || ++*ended <= ROSTER_MAX_ENDED;
}

static double seconds_left(const struct run *run)
{
    return run->model ? run->summary.seconds_left : INFINITY;
}

static void add_escaped(struct evbuffer *out, const char *markup, const char *untrusted)
{
    char *escaped = evhttp_htmlescape(untrusted ? untrusted : "");
    evbuffer_add_printf(out, "%s%s", markup, escaped ? escaped : "");
    free(escaped);
}

static void write_row(struct evbuffer *out, const struct run *run)
{
    static const char *const LEADS[] = {[MODEL_RUNNING] = "up for",
                                        [MODEL_EXITED] = "exited after",
                                        [MODEL_KILLED] = "gone after",
                                        [MODEL_CRASHED] = "crashed after"};
    const struct run_summary *summary = &run->summary;
    const char *rank = summary_rank_key(summary->rank);
    evbuffer_add_printf(out, "<tr><td class=%s>%s<td><a href='jvm/%016" PRIx64 "'", rank, rank, run->id);
    add_escaped(out, ">", summary->service);
    add_escaped(out, "</a><td>", summary->host);
    evbuffer_add_printf(out, "<td>%" PRIu32 "<td>%s %s<td>%s", summary->pid, LEADS[summary->ending],
                        text_duration((double)summary->duration_us / 1e6).text,
                        isfinite(seconds_left(run)) ? text_duration(seconds_left(run)).text : "");
    char *verdict = run_verdict(run);
    add_escaped(out, "<td>", verdict);
    evbuffer_add_printf(out, "\n");
    free(verdict);
}

void roster_write_html(struct evbuffer *out, struct run *const *list)
{
    evbuffer_add(out, PAGE_START, sizeof PAGE_START - 1);
    size_t ended = 0;
    for (struct run *const *run = list; *run; run++)
        if (is_listed(*run, &ended))
            write_row(out, *run);
    evbuffer_add_printf(out, "</table>");
    if (!*list)
        evbuffer_add_printf(out, "<p>No JVM has connected yet. Give the agent the option collector=ADDRESS.");
    if (ended > ROSTER_MAX_ENDED)
        evbuffer_add_printf(out, "<p>%zu more ended runs are in the directory.", ended - ROSTER_MAX_ENDED);
    evbuffer_add_printf(out, "<p><a href=metrics>Metrics</a> &middot; <a href=jvms.json>JSON</a></html>\n");
}

static int add_json(const char *text, size_t size_bytes, void *out)
{
    return evbuffer_add(out, text, size_bytes);
}

static json_t *describe(const struct run *run)
{
    const struct run_summary *summary = &run->summary;
    char id[17];
    snprintf(id, sizeof id, "%016" PRIx64, run->id);
    char *verdict = run_verdict(run);
    json_t *entry =
        json_pack("{ss ss ss sI ss ss sf so? ss? sI}", "id", id, "service", summary->service, "host", summary->host,
                  "pid", (json_int_t)summary->pid, "state", summary_rank_key(summary->rank), "ending",
                  text_ending_key(summary->ending), "duration_s", (double)summary->duration_us / 1e6, "seconds_left",
                  json_real(seconds_left(run)), "verdict", verdict, "trace_bytes", (json_int_t)run->size_bytes);
    free(verdict);
    return entry;
}

void roster_write_json(struct evbuffer *out, struct run *const *list)
{
    json_t *entries = json_array();
    size_t ended = 0;
    for (; *list; list++)
        if (is_listed(*list, &ended))
            json_array_append_new(entries, describe(*list));
    json_dump_callback(entries, add_json, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    evbuffer_add_printf(out, "\n");
    json_decref(entries);
}
