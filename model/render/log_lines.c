#include "model/render/log_lines.h"

#include "model/render/advice.h"
#include "model/render/names.h"
#include "model/render/owner_text.h"
#include "model/render/summary.h"

#include <math.h>

enum { MOST_VERDICT_LINES = 9, LOGGED_FRAMES = 4 };

void say_suspect_amount(struct text *text, const Oomen__Verdict *verdict, const Oomen__Suspect *suspect)
{
    const char *class_name = suspect->class_name ? names_short_class(suspect->class_name) : NULL;
    if (verdict->pattern == OOMEN__PATTERN__PATTERN_RECURSION) {
        text_add(text, "the cycle");
        return;
    }
    if (suspect->owner) {
        text_add(text, "%s keeps ", names_short_field(suspect->owner->field).text);
        owner_text_add_contents(text, verdict->area, suspect);
        return;
    }
    if (verdict->area == OOMEN__AREA__AREA_THREADS) {
        text_add(text, "%s", text_amount(verdict->area, (double)suspect->objects).text);
        if (suspect->label) {
            text_add(text, " named %s", suspect->label);
        }
        return;
    }
    text_add(text, "%s", suspect->has_bytes ? text_size((double)suspect->bytes).text : "an unknown amount");
    if (suspect->has_error_bytes) {
        text_add(text, " (±%s)", text_size((double)suspect->error_bytes).text);
    }
    if (verdict->area == OOMEN__AREA__AREA_CONTAINER) {
        text_add(text, " in %s", names_is_tmpfs(suspect) ? "tmpfs files" : "other processes");
    } else if (class_name) {
        text_add(text, " %s %s", verdict->area == OOMEN__AREA__AREA_HEAP ? "of" : "for", class_name);
    }
    if (suspect->label) {
        text_add(text, " (%s)", suspect->label);
    }
}

const char *say_stack_verb(const Oomen__Verdict *verdict)
{
    if (verdict->pattern == OOMEN__PATTERN__PATTERN_OVERSIZED_ALLOCATION) {
        return "requested at";
    }
    switch (verdict->area) {
    case OOMEN__AREA__AREA_METASPACE:
    case OOMEN__AREA__AREA_CLASS_SPACE:
        return "defined at";
    case OOMEN__AREA__AREA_DIRECT:
        return "reserved at";
    case OOMEN__AREA__AREA_MAPPED:
        return "mapped at";
    case OOMEN__AREA__AREA_THREADS:
        return "started at";
    case OOMEN__AREA__AREA_STACK:
        return "repeating";
    default:
        return "allocated at";
    }
}

/* From the frame in which the entry is made. */
static void say_line(struct text *text, const Oomen__Verdict *verdict, const Oomen__Suspect *suspect, size_t frames)
{
    const size_t own = names_entry_frame(suspect);
    const size_t skipped =
        own < suspect->n_stack && verdict->area != OOMEN__AREA__AREA_NATIVE && verdict->area != OOMEN__AREA__AREA_STACK
            ? own
            : 0;
    if (suspect->n_stack > 0) {
        text_add(text, ", %s ", say_stack_verb(verdict));
        names_add_stack(text, suspect->stack + skipped, suspect->n_stack - skipped, frames);
    }
}

void say_warning(struct text *line, const Oomen__Verdict *verdict)
{
    text_add(line, "warning: %s", verdict->summary);
    if (verdict->n_suspects > 0) {
        const Oomen__Suspect *suspect = verdict->suspects[0];
        text_add(line, " ");
        say_suspect_amount(line, verdict, suspect);
        if (suspect->owner && suspect->class_name) {
            text_add(line, ", mostly %s", names_short_class(suspect->class_name));
        }
        say_line(line, verdict, suspect, verdict->area == OOMEN__AREA__AREA_NATIVE ? 2 : 1);
        text_add(line, ".");
    }
    if (verdict->harmless_if) {
        text_add(line, " %s", verdict->harmless_if);
    }
}

void say_misfit(struct text *line, const struct circumstances *around)
{
    text_add(line, "note: ");
    summary_add_misfit(line, around);
    text_add(line, " Garbage alone can get the process killed. ");
    advice_add_fitting(line, around);
}

void say_cleared(struct text *line, Oomen__Area area, const struct model_forecast *forecast, bool has_fallen)
{
    text_add(line, "cleared: %s %s %s", text_area_name(area), area == OOMEN__AREA__AREA_THREADS ? "have" : "has",
             has_fallen ? "fallen" : "levelled off");
    if (forecast->kept / forecast->limit >= 0) {
        text_add(line, " %s %.0f%%", has_fallen ? "to" : "at", fmin(100 * forecast->kept / forecast->limit, 100));
    }
    text_add(line, ".");
}

/* Returns the number of lines added. The summary has named the first suspect's owner. */
static size_t say_suspect(struct text *text, const Oomen__Verdict *verdict, size_t rank)
{
    const Oomen__Suspect *suspect = verdict->suspects[rank];
    text_break(text);
    text_add(text, "  %s", rank > 0 ? "also: " : "");
    if (rank == 0 && suspect->owner) {
        text_add(text, "mostly %s", names_short_class(text_safe(suspect->class_name).text));
    } else {
        say_suspect_amount(text, verdict, suspect);
    }
    say_line(text, verdict, suspect, rank == 0 ? LOGGED_FRAMES : 1);
    if (suspect->n_holder == 0 || rank > 0) {
        return 1;
    }
    text_break(text);
    text_add(text, "  held by ");
    names_add_path(text, suspect->holder, suspect->n_holder, names_owner_step(suspect));
    return 2;
}

void say_verdict(struct text *lines, Oomen__Area area, const Oomen__Verdict *verdict)
{
    if (!verdict) {
        text_add(lines, "verdict: %s ran out.", text_area_name(area));
        return;
    }
    text_add(lines, "verdict: %s", verdict->summary);
    size_t count = 1;
    for (size_t rank = 0; rank < verdict->n_suspects && rank < 2; rank++) {
        count += say_suspect(lines, verdict, rank);
    }
    text_break(lines);
    text_add(lines, "  %s", verdict->advice);
    for (size_t i = 0; i < verdict->n_evidence && ++count < MOST_VERDICT_LINES; i++) {
        text_break(lines);
        text_add(lines, "  %s", verdict->evidence[i]);
    }
}
