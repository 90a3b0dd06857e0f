#include "collector/server/metrics.h"

#include "model/model.h"
#include "proto/identity_limits.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

enum { LINGER_S = 300, LABEL_NAME_BYTES = LABEL_KEY_BYTES + sizeof "label_" };

/* Where one JVM's samples of one family go. */
struct series {
    struct evbuffer *out;
    const char *name;
    const char *labels;
};

static void sample(const struct series *series, Oomen__Area area, double value)
{
    if (!isfinite(value))
        return;
    if (area == OOMEN__AREA__AREA_NONE)
        evbuffer_add_printf(series->out, "%s{%s} %.15g\n", series->name, series->labels, value);
    else
        evbuffer_add_printf(series->out, "%s{%s,area=\"%s\"} %.15g\n", series->name, series->labels,
                            text_area_key(area), value);
}

static void add_label(struct evbuffer *out, const char *key, const char *value)
{
    evbuffer_add_printf(out, "%s=\"", key);
    for (size_t plain; *value; value += plain + (value[plain] != '\0')) {
        plain = strcspn(value, "\"\\");
        evbuffer_add_printf(out, "%.*s%s%.1s", (int)plain, value, value[plain] ? "\\" : "", value + plain);
    }
    evbuffer_add_printf(out, "\"");
}

static double known(bool is_known, uint64_t value)
{
    return is_known ? (double)value : NAN;
}

enum field { USED, COMMITTED, LIMIT, KEPT, GROWTH, SECONDS_LEFT, LEVEL };

static double gauge_field(const struct model *model, Oomen__Area area, enum field field)
{
    const Oomen__Gauge *gauge = model_gauge(model, area);
    if (!gauge)
        return NAN;
    return field == USED        ? known(gauge->has_used, gauge->used)
           : field == COMMITTED ? known(gauge->has_committed, gauge->committed)
                                : known(gauge->has_limit, gauge->limit);
}

static void write_areas(const struct series *series, const struct run *run, enum field field)
{
    for (unsigned i = 0; i < oomen__area__descriptor.n_values; i++) {
        const Oomen__Area area = (Oomen__Area)oomen__area__descriptor.values[i].value;
        if (area != OOMEN__AREA__AREA_NONE && area != OOMEN__AREA__AREA_THREADS)
            sample(series, area, gauge_field(run->model, area, field));
    }
}

static void write_threads(const struct series *series, const struct run *run, enum field field)
{
    sample(series, OOMEN__AREA__AREA_NONE, gauge_field(run->model, OOMEN__AREA__AREA_THREADS, field));
}

static void write_forecasts(const struct series *series, const struct run *run, enum field field)
{
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        const Oomen__Area area = MODEL_FORECAST_AREAS[i];
        const struct model_forecast forecast = model_forecast(run->model, area);
        if (field == LEVEL || field == SECONDS_LEFT)
            sample(series, area, field == LEVEL ? (double)forecast.level : forecast.seconds_left);
        else if (area != OOMEN__AREA__AREA_THREADS)
            sample(series, area, field == KEPT ? forecast.kept : forecast.growth_per_s);
    }
}

static void write_failures(const struct series *series, const struct run *run, enum field field)
{
    for (const struct area_failures *in = run->summary.failures; in < run->summary.failures + SUMMARY_FAILURE_AREAS;
         in++) {
        /* A kill at the limit is the failure of whichever area the verdict blames, though the JVM threw nothing. */
        const bool ended_it = run->summary.cause == MODEL_CAUSE_MEMORY && run->story.area == in->area;
        if (in->area != OOMEN__AREA__AREA_NONE)
            sample(series, in->area, field == LEVEL ? ended_it ? FAILURE_CRIPPLING : in->level : (double)in->count);
    }
}

static void write_owner(const struct series *series, const struct run *run, enum field field)
{
    (void)field;
    if (!run->story.owner)
        return;
    evbuffer_add_printf(series->out, "%s{%s,area=\"%s\",", series->name, series->labels,
                        text_area_key(run->story.area));
    add_label(series->out, "owner", run->story.owner);
    evbuffer_add_printf(series->out, "} 1\n");
}

static double is_connected(const struct run *run)
{
    return run->model != NULL;
}

static double was_killed(const struct run *run)
{
    return run->summary.ending == MODEL_KILLED || run->summary.ending == MODEL_CRASHED;
}

static double uptime_s(const struct run *run)
{
    return (double)run->summary.duration_us / 1e6;
}

static double pauses(const struct run *run)
{
    return (double)model_state(run->model)->gc->pauses;
}

static double pause_s(const struct run *run)
{
    return (double)model_state(run->model)->gc->pause_us / 1e6;
}

static double dropped(const struct run *run)
{
    return (double)model_dropped(run->model) + trace_writer_lost_segments(run->writer);
}

/* A family has either one value for each JVM, or a function that writes its samples. */
static const struct family {
    const char *name;
    const char *help;
    double (*value)(const struct run *run);
    void (*write)(const struct series *series, const struct run *run, enum field field);
    enum field field;
    bool lingers;
} FAMILIES[] = {
    {"oomen_jvm_connected", "1 while the JVM's agent is connected.", is_connected, .lingers = true},
    {"oomen_jvm_killed", "1 if the JVM was killed or crashed.", was_killed, .lingers = true},
    {"oomen_jvm_silent_seconds", "Time since a JVM that is not known to have ended was heard.", run_silent_s,
     .lingers = true},
    {"oomen_jvm_uptime_seconds", "The time of the latest record.", uptime_s},
    {"oomen_memory_used_bytes", "Memory in use, garbage included.", NULL, write_areas, USED},
    {"oomen_memory_committed_bytes", "Memory committed.", NULL, write_areas, COMMITTED},
    {"oomen_memory_limit_bytes", "The area's limit.", NULL, write_areas, LIMIT},
    {"oomen_memory_kept_bytes", "Memory that pressure on the area would not free.", NULL, write_forecasts, KEPT},
    {"oomen_memory_growth_bytes_per_second", "Growth of kept memory.", NULL, write_forecasts, GROWTH},
    {"oomen_threads", "Live threads.", NULL, write_threads, USED},
    {"oomen_threads_limit", "The most threads that the process may have.", NULL, write_threads, LIMIT},
    {"oomen_time_left_seconds", "Forecast time until a growing area runs out.", NULL, write_forecasts, SECONDS_LEFT},
    {"oomen_alert_level", "0 for none, 1 for watch, 2 for warning.", NULL, write_forecasts, LEVEL},
    {"oomen_failures_total", "Times that the area ran out.", NULL, write_failures, .lingers = true},
    {"oomen_failure_level", "1 for a recent failure that was survived, 2 for one that ends or cripples the JVM.", NULL,
     write_failures, LEVEL, .lingers = true},
    {"oomen_suspect_info", "Always 1. Its owner is the field that holds what grows.", NULL, write_owner,
     .lingers = true},
    {"oomen_gc_pauses_total", "Garbage collection pauses.", pauses},
    {"oomen_gc_pause_seconds_total", "Time spent in those pauses.", pause_s},
    {"oomen_dropped_total", "Samples, records and segments that were lost.", dropped},
};

static void write_heading(struct evbuffer *out, const char *name, const char *help)
{
    const char *type = strstr(name, "_total") ? "counter" : "gauge";
    evbuffer_add_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* A user's key, made fit for Prometheus and kept apart from the labels that we and it set. */
static void name_label(const char *key, char name[LABEL_NAME_BYTES])
{
    static const char *const TAKEN[] = {"service", "jvm",      "host",      "pid",      "run", "area",    "owner",
                                        "job",     "instance", "alertname", "severity", "le",  "quantile"};
    bool needs_prefix = !isalpha((unsigned char)*key);
    for (size_t i = 0; i < sizeof TAKEN / sizeof *TAKEN; i++)
        needs_prefix |= strcmp(key, TAKEN[i]) == 0;
    snprintf(name, LABEL_NAME_BYTES, "%s%s", needs_prefix ? "label_" : "", key);
    for (; *name; name++)
        if (!isalnum((unsigned char)*name))
            *name = '_';
}

/* The labels of all of a JVM's series, which the caller frees. NULL when out of memory. `jvm` repeats `service`, which
 * Prometheus Operator takes for itself. */
static char *spell_labels(const struct run *run)
{
    struct evbuffer *out = evbuffer_new();
    json_t *named = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (run->story.labels, key, value) {
        char name[LABEL_NAME_BYTES];
        name_label(key, name);
        json_object_set(named, name, value); /* two keys may come to one name, which would spoil the whole scrape */
    }
    char *labels = NULL;
    if (out) {
        add_label(out, "service", run->summary.service);
        add_label(out, ",host", run->summary.host);
        evbuffer_add_printf(out, ",pid=\"%" PRIu32 "\",run=\"%016" PRIx64 "\"", run->summary.pid, run->id);
        add_label(out, ",jvm", run->summary.service);
        json_object_foreach (named, key, value) {
            evbuffer_add_printf(out, ",");
            add_label(out, key, json_string_value(value));
        }
        evbuffer_add_printf(out, "\n");
        labels = evbuffer_readln(out, NULL, EVBUFFER_EOL_LF);
        evbuffer_free(out);
    }
    json_decref(named);
    return labels;
}

static void write_family(struct evbuffer *out, const struct family *family, const struct listed_run *list,
                         char *const *labels)
{
    write_heading(out, family->name, family->help);
    for (size_t i = 0; list[i].run; i++) {
        if (!labels[i] || (!list[i].run->model && !family->lingers))
            continue;
        const struct series series = {out, family->name, labels[i]};
        if (family->value)
            sample(&series, OOMEN__AREA__AREA_NONE, family->value(list[i].run));
        else
            family->write(&series, list[i].run, family->field);
    }
}

static void write_jvms(struct evbuffer *out, const struct listed_run *list)
{
    size_t count = 0;
    while (list[count].run)
        count++;
    char **labels = calloc(count + 1, sizeof *labels);
    if (!labels)
        return;
    const time_t now = time(NULL);
    size_t lingering = 0;
    for (size_t i = 0; i < count; i++) {
        const struct run *run = list[i].run;
        if (run->model || (difftime(now, run->changed_at.tv_sec) < LINGER_S && lingering++ < METRICS_MAX_ENDED))
            labels[i] = spell_labels(run);
    }
    for (size_t i = 0; i < sizeof FAMILIES / sizeof FAMILIES[0]; i++)
        write_family(out, &FAMILIES[i], list, labels);
    for (size_t i = 0; i < count; i++)
        free(labels[i]);
    free(labels);
}

static void write_url(struct evbuffer *out, const char *url)
{
    write_heading(out, "oomen_collector_info", "Always 1. Its url is the collector's --url.");
    if (url)
        evbuffer_add_printf(out, "oomen_collector_info{url=\"%.*s\"} 1\n",
                            (int)strlen(url) - (url[strlen(url) - 1] == '/'), url);
}

void metrics_write(struct evbuffer *out, const struct listed_run *list, const struct store *store,
                   const struct agents_counts *counts, const char *url)
{
    write_jvms(out, list);
    write_url(out, url);
    const struct {
        const char *name;
        const char *help;
        uint64_t value;
    } own[] = {
        {"oomen_collector_agents", "Connected agents.", counts->connected},
        {"oomen_collector_refused_total", "Connections closed for a fault or a limit.", counts->refused},
        {"oomen_collector_received_bytes_total", "Bytes read from agents.", counts->received_bytes},
        {"oomen_collector_write_failures_total", "Times that a trace could not be written.", counts->write_failures},
        {"oomen_collector_disk_used_bytes", "The size of all traces.", store->used_bytes},
        {"oomen_collector_disk_budget_bytes", "The budget for that.", store->budget_bytes},
        {"oomen_collector_deleted_runs_total", "Traces deleted to stay within the budget.", store->deleted_runs},
    };
    for (size_t i = 0; i < sizeof own / sizeof own[0]; i++) {
        write_heading(out, own[i].name, own[i].help);
        evbuffer_add_printf(out, "%s %" PRIu64 "\n", own[i].name, own[i].value);
    }
}
