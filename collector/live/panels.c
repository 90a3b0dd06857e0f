#include "collector/live/panels.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BAR_TEXT_COLUMNS = 52,
    BAR_MIN_COLUMNS = 10,
    BAR_MAX_COLUMNS = 60,
    FAILURES_SHOWN = 3,
};

#define AREA(name) OOMEN__AREA__AREA_##name

/* A detail is left out where the JVM has no such thing; the others say that they are unknown. */
static const struct {
    Oomen__Area area;
    const char *label;
    bool is_detail;
} ROWS[] = {
    {AREA(HEAP), "heap"},
    {AREA(EDEN), "  eden", true},
    {AREA(SURVIVOR), "  survivor from", true},
    {AREA(SURVIVOR_TO), "  survivor to", true},
    {AREA(OLD), "  old", true},
    {AREA(METASPACE), "metaspace"},
    {AREA(CLASS_SPACE), "  class space", true},
    {AREA(CODE_CACHE), "code cache"},
    {AREA(CODE_NON_METHODS), "  non-methods", true},
    {AREA(CODE_PROFILED), "  profiled", true},
    {AREA(CODE_NON_PROFILED), "  non-profiled", true},
    {AREA(DIRECT), "direct"},
    {AREA(MAPPED), "mapped", true},
    {AREA(STACKS), "stacks"},
    {AREA(THREADS), "threads"},
    {AREA(NATIVE), "native"},
    {AREA(PROCESS), "process"},
    {AREA(CONTAINER), "non-JVM", true},
    {AREA(ADDRESS_SPACE), "address space", true},
};

struct phrase panels_size(bool is_known, uint64_t bytes)
{
    return is_known ? text_size((double)bytes) : (struct phrase){"?"};
}

static void draw_title(struct canvas *canvas, const struct model *model)
{
    const Oomen__Checkpoint *state = model_state(model);
    const Oomen__Jvm *jvm = state->jvm;
    canvas_add(canvas, STYLE_BOLD, "%s", text_safe(jvm ? jvm->service : NULL).text);
    if (jvm)
        canvas_add(canvas, STYLE_PLAIN, "  pid %" PRIu32 "  JDK %s  %s", jvm->pid, text_safe(jvm->version).text,
                   text_safe(jvm->collector).text);
    const double now_s = (double)model_now_us(model) / 1e6;
    canvas_add(canvas, STYLE_PLAIN, "  at %.1f s", now_s);
    if (now_s > 600)
        canvas_add(canvas, STYLE_PLAIN, " (%s)", text_duration(now_s).text);
    if (state->end)
        canvas_add(canvas, STYLE_PLAIN, "  %s",
                   model_ending(model, false) == MODEL_EXITED ? "exited" : text_ending_key(model_ending(model, false)));
    canvas_end_line(canvas);
}

static void draw_trouble(struct canvas *canvas, const struct model *model)
{
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        const Oomen__Area area = MODEL_FORECAST_AREAS[i];
        const struct model_forecast forecast = model_forecast(model, area);
        if (forecast.level == OOMEN__LEVEL__LEVEL_NONE)
            continue;
        const enum style style = forecast.level == OOMEN__LEVEL__LEVEL_WARNING ? STYLE_RED : STYLE_YELLOW;
        canvas_add(canvas, style, "%s: %s", text_level_key(forecast.level), text_area_name(area));
        if (isfinite(forecast.growth_per_s))
            canvas_add(canvas, style, " is growing %s", text_rate(area, forecast.growth_per_s).text);
        if (isfinite(forecast.seconds_left))
            canvas_add(canvas, style, ", about %s left", text_duration(forecast.seconds_left).text);
        canvas_end_line(canvas);
    }
    const Oomen__Checkpoint *state = model_state(model);
    for (size_t i = state->n_episodes > FAILURES_SHOWN ? state->n_episodes - FAILURES_SHOWN : 0; i < state->n_episodes;
         i++) {
        const Oomen__Episode *episode = state->episodes[i];
        canvas_add(canvas, STYLE_RED, "failure: %s at %.1f s: %s", text_area_name(episode->failure->area),
                   (double)episode->at_us / 1e6, text_safe(episode->failure->message).text);
        canvas_end_line(canvas);
    }
}

static struct phrase amount(const Oomen__Gauge *gauge, bool is_known, uint64_t value)
{
    struct phrase phrase = {"-"};
    if (is_known && gauge->area == AREA(THREADS))
        snprintf(phrase.text, sizeof phrase.text, "%" PRIu64, value);
    else if (is_known)
        phrase = text_size((double)value);
    return phrase;
}

static int share_of(int columns, uint64_t part, uint64_t whole)
{
    return part >= whole ? columns : (int)ceil((double)columns * (double)part / (double)whole);
}

static void draw_bar(struct canvas *canvas, const struct model *model, const Oomen__Gauge *gauge, int columns)
{
    const uint64_t whole = gauge->has_limit ? gauge->limit : gauge->committed;
    if (!gauge->has_used || whole == 0)
        return;
    const int used = share_of(columns, gauge->used, whole);
    const int committed = gauge->committed > gauge->used ? share_of(columns, gauge->committed, whole) : used;
    const Oomen__Level level = model_forecast(model, gauge->area).level;
    const enum style style = level == OOMEN__LEVEL__LEVEL_WARNING ? STYLE_RED
                             : level == OOMEN__LEVEL__LEVEL_WATCH ? STYLE_YELLOW
                                                                  : STYLE_GREEN;
    canvas_add(canvas, STYLE_DIM, " [");
    canvas_repeat(canvas, gauge->has_limit ? style : STYLE_CYAN, '#', used);
    canvas_repeat(canvas, STYLE_DIM, '-', committed - used);
    canvas_repeat(canvas, STYLE_PLAIN, ' ', columns - committed);
    canvas_add(canvas, STYLE_DIM, "]");
    if (gauge->has_limit)
        canvas_add(canvas, STYLE_PLAIN, " %3.0f%%", 100 * (double)gauge->used / (double)whole);
}

static void draw_areas(struct canvas *canvas, const struct model *model)
{
    const int columns = (int)fmax(BAR_MIN_COLUMNS, fmin(BAR_MAX_COLUMNS, canvas->columns - BAR_TEXT_COLUMNS - 2));
    canvas_heading(canvas, "Area                used committed    limit");
    canvas_add(canvas, STYLE_DIM, "  # used, - committed");
    canvas_end_line(canvas);
    for (size_t i = 0; i < sizeof ROWS / sizeof ROWS[0]; i++) {
        const Oomen__Gauge *gauge = model_gauge(model, ROWS[i].area);
        if (!gauge && ROWS[i].is_detail)
            continue;
        canvas_add(canvas, STYLE_PLAIN, "%-15s %8s", ROWS[i].label,
                   gauge && gauge->has_used ? amount(gauge, true, gauge->used).text : "unknown");
        if (gauge) {
            canvas_add(canvas, STYLE_PLAIN, " %9s %8s", amount(gauge, gauge->has_committed, gauge->committed).text,
                       amount(gauge, gauge->has_limit, gauge->limit).text);
            draw_bar(canvas, model, gauge, columns);
        }
        canvas_end_line(canvas);
    }
}

static void add_count(struct canvas *canvas, const char *what, bool is_known, uint64_t count)
{
    if (is_known)
        canvas_add(canvas, STYLE_PLAIN, "  %s %" PRIu64, what, count);
    else
        canvas_add(canvas, STYLE_DIM, "  %s ?", what);
}

static void draw_activity(struct canvas *canvas, const struct model *model)
{
    const Oomen__Checkpoint *state = model_state(model);
    const Oomen__Snapshot unknown = OOMEN__SNAPSHOT__INIT;
    const Oomen__Snapshot *now = state->snapshot ? state->snapshot : &unknown;
    canvas_heading(canvas, "GC        ");
    canvas_add(canvas, STYLE_PLAIN, "  %" PRIu64 " pauses (%" PRIu64 " full), %s in all, longest %s", state->gc->pauses,
               state->gc->full_collections, text_duration((double)state->gc->pause_us / 1e6).text,
               text_duration((double)state->gc->longest_pause_us / 1e6).text);
    canvas_end_line(canvas);

    canvas_add(canvas, STYLE_BOLD, "Rates     ");
    canvas_add(canvas, STYLE_PLAIN, "  allocation %s  promotion %s  TLABs %s (%s wasted)",
               state->has_allocated_bytes_per_s ? text_rate(AREA(HEAP), state->allocated_bytes_per_s).text : "?",
               state->has_promoted_bytes_per_s ? text_rate(AREA(HEAP), state->promoted_bytes_per_s).text : "?",
               panels_size(now->has_tlab_bytes, now->tlab_bytes).text,
               panels_size(now->has_tlab_waste_bytes, now->tlab_waste_bytes).text);
    canvas_end_line(canvas);

    canvas_add(canvas, STYLE_BOLD, "Classes   ");
    add_count(canvas, "loaded", now->has_classes_loaded, now->classes_loaded);
    add_count(canvas, "unloaded", now->has_classes_unloaded, now->classes_unloaded);
    add_count(canvas, "interned strings", now->has_interned_strings, now->interned_strings);
    canvas_end_line(canvas);

    const Oomen__Walk no_walk = OOMEN__WALK__INIT;
    const Oomen__Walk *walk = state->walk ? state->walk : &no_walk;
    canvas_add(canvas, STYLE_BOLD, "References");
    add_count(canvas, "soft", now->has_soft_references || walk->has_soft_references,
              now->has_soft_references ? now->soft_references : walk->soft_references);
    add_count(canvas, "weak", walk->has_weak_references, walk->weak_references);
    add_count(canvas, "phantom", walk->has_phantom_references, walk->phantom_references);
    add_count(canvas, "to finalize", now->has_finalizer_backlog, now->finalizer_backlog);
    add_count(canvas, "direct buffers", now->has_direct_buffers, now->direct_buffers);
    canvas_end_line(canvas);
}

static int deepest_first(const void *left, const void *right)
{
    const uint64_t a = (*(const Oomen__Thread *const *)left)->stack_used_bytes;
    const uint64_t b = (*(const Oomen__Thread *const *)right)->stack_used_bytes;
    return (a < b) - (a > b);
}

static void draw_thread(struct canvas *canvas, const Oomen__Thread *thread)
{
    canvas_add(canvas, STYLE_PLAIN, "%7s of %-7s %-13s %-20s ",
               panels_size(thread->has_stack_used_bytes, thread->stack_used_bytes).text,
               panels_size(thread->has_stack_size_bytes, thread->stack_size_bytes).text, text_safe(thread->state).text,
               text_safe(thread->name).text);
    if (thread->method)
        canvas_add(canvas, STYLE_DIM, "%s", thread->method);
    if (thread->has_line)
        canvas_add(canvas, STYLE_DIM, ":%" PRIu32, thread->line);
    if (thread->has_bci)
        canvas_add(canvas, STYLE_DIM, " bci %" PRIu32, thread->bci);
    else if (thread->method)
        canvas_add(canvas, STYLE_DIM, " (native)");
    canvas_end_line(canvas);
}

static void draw_threads(struct canvas *canvas, const Oomen__Threads *threads)
{
    canvas_heading(canvas, "Threads");
    canvas_add(canvas, STYLE_DIM, threads ? "  deepest stack first, as last sampled" : "  unknown");
    canvas_end_line(canvas);
    const Oomen__Thread **sorted = threads && threads->n_threads ? calloc(threads->n_threads, sizeof(void *)) : NULL;
    if (!sorted)
        return;
    memcpy(sorted, threads->threads, threads->n_threads * sizeof(void *));
    qsort(sorted, threads->n_threads, sizeof(void *), deepest_first);
    for (size_t i = 0; i < threads->n_threads; i++)
        draw_thread(canvas, sorted[i]);
    free(sorted);
    if (threads->omitted > 0) {
        canvas_add(canvas, STYLE_DIM, "and %" PRIu32 " more", threads->omitted);
        canvas_end_line(canvas);
    }
}

void panels_draw(struct canvas *canvas, const struct model *model)
{
    const Oomen__Checkpoint *state = model_state(model);
    draw_title(canvas, model);
    draw_trouble(canvas, model);
    draw_areas(canvas, model);
    draw_activity(canvas, model);
    panels_draw_heap(canvas, model);
    draw_threads(canvas, state->threads);
    for (size_t i = 0; state->jvm && i < state->jvm->n_notes; i++) {
        if (i == 0)
            canvas_end_line(canvas);
        canvas_add(canvas, STYLE_DIM, "Note: %s", state->jvm->notes[i]);
        canvas_end_line(canvas);
    }
}
