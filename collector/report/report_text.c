#include "collector/ranking.h"
#include "collector/report/printer.h"
#include "collector/report/report.h"
#include "model/model.h"

#include "collector/report/account.h"
#include <math.h>
#include <stdlib.h>

enum { LEADER_FRAMES = 8, SHOWN_SITES = 5, SHOWN_HOLDERS = 3, SHOWN_CLASSES = 5, SHOWN_ALERTS = 8 };

static struct phrase time_of(uint64_t us)
{
    return text_duration((double)us / 1e6);
}

static void print_suspect(const struct printer *printer, const Oomen__Verdict *verdict, size_t rank)
{
    const Oomen__Suspect *suspect = verdict->suspects[rank];
    char line[PRINTER_LINE_BYTES];
    struct text text = text_in(line, sizeof line);
    say_suspect_amount(&text, verdict, suspect);
    if (suspect->owner && suspect->class_name)
        text_add(&text, ", mostly %s", names_short_class(suspect->class_name));
    if (suspect->growth_bytes_per_s > 0 && verdict->area != OOMEN__AREA__AREA_THREADS)
        text_add(&text, ", growing %s", text_rate(verdict->area, suspect->growth_bytes_per_s).text);
    printer_line(printer, rank == 0 ? TONE_STRONG : TONE_PLAIN, "  %zu. %s", rank + 1, line);

    const size_t own = names_entry_frame(suspect);
    const size_t shown = (own < suspect->n_stack ? own : 0) + (rank == 0 ? LEADER_FRAMES : 1);
    for (size_t i = 0; i < suspect->n_stack && i < shown; i++) {
        if (rank > 0 && i > 0 && i + 1 < shown)
            continue;
        printer_line(printer, i == own && rank == 0 ? TONE_STRONG : TONE_PLAIN, "     %12s %s",
                     i == 0 ? say_stack_verb(verdict) : "", suspect->stack[i]);
    }
    if (suspect->n_holder > 0)
        printer_path(printer, "          held by ", suspect->holder, suspect->n_holder, names_owner_step(suspect));
}

static void print_verdict(const struct printer *printer, const Oomen__Verdict *verdict, bool has_died)
{
    const enum tone tone = has_died                                              ? TONE_BAD
                           : verdict->pattern == OOMEN__PATTERN__PATTERN_HEALTHY ? TONE_GOOD
                           : verdict->pattern == OOMEN__PATTERN__PATTERN_GROWTH  ? TONE_CAUTION
                                                                                 : TONE_BAD;
    printer_line(printer, tone, "Verdict: %s", verdict->summary);
    printer_line(printer, TONE_PLAIN, "%s", verdict->advice);
    if (verdict->n_suspects > 0)
        printer_heading(printer, "Suspects");
    for (size_t i = 0; i < verdict->n_suspects; i++)
        print_suspect(printer, verdict, i);
    if (verdict->n_evidence > 0)
        printer_heading(printer, "Evidence");
    for (size_t i = 0; i < verdict->n_evidence; i++)
        printer_line(printer, TONE_PLAIN, "  %s", verdict->evidence[i]);
}

static void add_ending(struct text *text, const struct model *model, bool is_live)
{
    const Oomen__End *end = model_state(model)->end;
    const enum model_ending ending = model_ending(model, is_live);
    text_add(text, "%s after %s",
             ending == MODEL_RUNNING  ? "running"
             : ending == MODEL_EXITED ? "exited"
                                      : text_ending_key(ending),
             time_of(model_now_us(model)).text);
    if (end && end->has_signal)
        text_add(text, " (signal %d)", end->signal);
    else if (end && end->has_exit_status)
        text_add(text, " (status %d)", end->exit_status);
    else if (end && end->connection_lost)
        text_add(text, " (or cut off: the collector lost the connection)");
}

static void print_run(const struct printer *printer, const struct model *model, bool is_live)
{
    const Oomen__Checkpoint *state = model_state(model);
    char line[PRINTER_LINE_BYTES];
    struct text text = text_in(line, sizeof line);
    printer_heading(printer, "Run");
    if (state->jvm) {
        text_add(&text, "%s, pid %u, JDK %s with %s: ", text_safe(state->jvm->service).text, state->jvm->pid,
                 text_safe(state->jvm->version).text, text_safe(state->jvm->collector).text);
    }
    add_ending(&text, model, is_live);
    printer_line(printer, TONE_PLAIN, "  %s", line);
    for (size_t i = 0; state->jvm && i < state->jvm->n_labels; i++)
        printer_line(printer, TONE_PLAIN, "  %s: %s", state->jvm->labels[i]->key, state->jvm->labels[i]->value);
    printer_line(printer, TONE_PLAIN, "  %s (%s full) took %s; the longest, %s",
                 text_count_of((double)state->gc->pauses, "GC pause", "GC pauses").text,
                 text_number((int64_t)state->gc->full_collections).text, time_of(state->gc->pause_us).text,
                 time_of(state->gc->longest_pause_us).text);
}

static void print_events(const struct printer *printer, const Oomen__Checkpoint *state)
{
    size_t alert = state->n_alerts > SHOWN_ALERTS ? state->n_alerts - SHOWN_ALERTS : 0;
    for (size_t episode = 0; alert < state->n_alerts || episode < state->n_episodes;) {
        char line[PRINTER_LINE_BYTES];
        struct text text = text_in(line, sizeof line);
        if (alert < state->n_alerts &&
            (episode == state->n_episodes || state->alerts[alert]->at_us <= state->episodes[episode]->at_us)) {
            const Oomen__AlertSpan *span = state->alerts[alert++];
            text_add(&text, "%9s  %-8s %s", time_of(span->at_us).text, text_level_key(span->alert->level),
                     text_area_name(span->alert->area));
            if (span->alert->has_seconds_left)
                text_add(&text, ", about %s left", text_duration(span->alert->seconds_left).text);
            if (span->has_cleared_at_us)
                text_add(&text, "; until %s", time_of(span->cleared_at_us).text);
        } else {
            const Oomen__Episode *failed = state->episodes[episode++];
            text_add(&text, "%9s  failure  %s: %s", time_of(failed->at_us).text, text_area_name(failed->failure->area),
                     text_safe(failed->failure->message).text);
            if (failed->count > 1)
                text_add(&text, " (%s times, until %s)", text_number((int64_t)failed->count).text,
                         time_of(failed->last_at_us).text);
        }
        printer_line(printer, TONE_PLAIN, "  %s", line);
    }
}

static struct phrase amount_or_dash(Oomen__Area area, double amount)
{
    return isnan(amount) ? (struct phrase){"-"} : text_cell(area, amount);
}

static void print_area(const struct printer *printer, const struct model *model, Oomen__Area area)
{
    const Oomen__Gauge *gauge = model_gauge(model, area);
    const struct model_forecast forecast = model_forecast(model, area);
    if (!gauge || (area == OOMEN__AREA__AREA_MAPPED && gauge->used == 0))
        return;
    char trend[PRINTER_LINE_BYTES];
    struct text text = text_in(trend, sizeof trend);
    if (!isnan(forecast.growth_per_s))
        text_add(&text, "  growing %s", text_rate(area, forecast.growth_per_s).text);
    if (forecast.seconds_left > 0)
        text_add(&text, ", about %s left", text_duration(forecast.seconds_left).text);
    printer_line(printer, TONE_PLAIN, "  %-14s %12s %12s %15s%s", text_area_name(area),
                 amount_or_dash(area, gauge->has_used ? (double)gauge->used : NAN).text,
                 amount_or_dash(area, area == OOMEN__AREA__AREA_NATIVE || area == OOMEN__AREA__AREA_CODE_CACHE
                                          ? NAN
                                          : forecast.kept)
                     .text,
                 amount_or_dash(area, gauge->has_limit ? (double)gauge->limit : NAN).text, trend);
}

static void print_areas(const struct printer *printer, const struct model *model)
{
    printer_heading(printer, "Areas                    used    last kept           limit");
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++)
        print_area(printer, model, MODEL_FORECAST_AREAS[i]);
    print_area(printer, model, OOMEN__AREA__AREA_PROCESS);
}

static bool print_sites(const struct printer *printer, const struct model *model)
{
    const struct model_site **sites = ranking_sites(model);
    if (!sites)
        return false;
    if (sites[0])
        printer_heading(printer, "Sites kept  allocated");
    for (size_t i = 0; sites[i] && i < SHOWN_SITES; i++) {
        const struct model_site *site = sites[i];
        char lead[PRINTER_LINE_BYTES];
        struct text text = text_in(lead, sizeof lead);
        text_add(&text, "  %8s %10s  %s", text_size((double)site->kept_bytes).text,
                 text_size((double)site->allocated_bytes).text,
                 site->class_name ? names_short_class(site->class_name) : "memory");
        if (site->area != OOMEN__AREA__AREA_HEAP)
            text_add(&text, " (%s)", text_area_name(site->area));
        text_add(&text, " at ");
        printer_stack(printer, lead, (char *const *)site->frames, site->frame_count);
    }
    free(sites);
    return true;
}

static void print_heap(const struct printer *printer, const Oomen__Checkpoint *state)
{
    if (state->walk)
        printer_holders(printer, state->walk, SHOWN_HOLDERS);
    if (state->walk && state->walk->census) {
        char title[PRINTER_LINE_BYTES];
        snprintf(title, sizeof title, "Strongly reachable classes, at %s", time_of(state->walk_at_us).text);
        printer_heading(printer, title);
        printer_classes(printer, state->walk->census, SHOWN_CLASSES);
    } else if (state->heap_census) {
        printer_heading(printer, "Classes outside eden, estimated, with uncollected garbage");
        printer_classes(printer, state->heap_census, SHOWN_CLASSES);
    }
}

static void print_notes(const struct printer *printer, const struct model *model, const struct recording_health *health)
{
    const Oomen__Jvm *jvm = model_state(model)->jvm;
    const uint64_t dropped = model_dropped(model);
    if (health->note_count > 0 || dropped > 0 || (jvm && (jvm->n_notes > 0 || jvm->has_attached_at_us)))
        printer_heading(printer, "Notes");
    for (size_t i = 0; i < health->note_count; i++)
        printer_line(printer, TONE_CAUTION, "  %s", health->notes[i]);
    for (size_t i = 0; jvm && i < jvm->n_notes; i++)
        printer_line(printer, TONE_PLAIN, "  %s", jvm->notes[i]);
    if (jvm && jvm->has_attached_at_us) {
        printer_line(printer, TONE_PLAIN, "  Recording began %s into the run: what was allocated before has no site.",
                     time_of(jvm->attached_at_us).text);
    }
    if (dropped > 0)
        printer_line(printer, TONE_PLAIN, "  %s samples or records were dropped.", text_number((int64_t)dropped).text);
}

bool report_text(FILE *out, struct recording *recording, const struct model *model, bool has_colour)
{
    const struct printer printer = {out, has_colour};
    const bool is_live = report_is_live(recording, model);
    Oomen__Verdict *verdict = report_verdict(recording, model);
    if (!verdict)
        return false;
    print_verdict(&printer, verdict, model_cause(model, is_live) != MODEL_CAUSE_NONE);
    model_verdict_free(verdict);
    print_run(&printer, model, is_live);
    print_events(&printer, model_state(model));
    print_areas(&printer, model);
    account_print(&printer, model);
    const bool is_whole = print_sites(&printer, model);
    print_heap(&printer, model_state(model));
    print_notes(&printer, model, recording_health(recording));
    return is_whole && !ferror(out);
}
