#include "collector/server/metrics.h"

#include "model/model.h"

#include <inttypes.h>
#include <math.h>

enum { LINGER_S = 300 };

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
    (void)field;
    for (size_t area = OOMEN__AREA__AREA_HEAP; area < RUN_FAILURE_AREAS; area++)
        sample(series, (Oomen__Area)area, (double)run->summary.failures[area]);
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
    {"oomen_jvm_killed", "1 if the JVM vanished without exiting.", was_killed, .lingers = true},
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
    {"oomen_gc_pauses_total", "Garbage collection pauses.", pauses},
    {"oomen_gc_pause_seconds_total", "Time spent in those pauses.", pause_s},
    {"oomen_dropped_total", "Samples, records and segments that were lost.", dropped},
};

static void write_heading(struct evbuffer *out, const char *name, const char *help)
{
    const char *type = strstr(name, "_total") ? "counter" : "gauge";
    evbuffer_add_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void add_label(struct text *labels, const char *key, const char *value)
{
    text_add(labels, "%s=\"", key);
    for (size_t plain; *value; value += plain + (value[plain] != '\0')) {
        plain = strcspn(value, "\"\\");
        text_add(labels, "%.*s%s%.1s", (int)plain, value, value[plain] ? "\\" : "", value + plain);
    }
    text_add(labels, "\",");
}

static void write_family(struct evbuffer *out, const struct family *family, struct run *const *list)
{
    write_heading(out, family->name, family->help);
    const time_t now = time(NULL);
    for (const struct run *run; (run = *list); list++) {
        if (!run->model && !(family->lingers && now - run->changed_at < LINGER_S))
            continue;
        char buffer[2 * (sizeof run->summary.service + sizeof run->summary.host) + 128];
        struct text labels = text_in(buffer, sizeof buffer);
        add_label(&labels, "service", run->summary.service);
        add_label(&labels, "host", run->summary.host);
        text_add(&labels, "pid=\"%" PRIu32 "\",run=\"%016" PRIx64 "\"", run->summary.pid, run->id);
        const struct series series = {out, family->name, buffer};
        if (family->value)
            sample(&series, OOMEN__AREA__AREA_NONE, family->value(run));
        else
            family->write(&series, run, family->field);
    }
}

void metrics_write(struct evbuffer *out, struct run *const *list, const struct store *store,
                   const struct agents_counts *counts)
{
    for (size_t i = 0; i < sizeof FAMILIES / sizeof FAMILIES[0]; i++)
        write_family(out, &FAMILIES[i], list);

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
