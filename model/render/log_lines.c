#include "model/render/log_lines.h"

#include "model/render/names.h"

enum { MOST_VERDICT_LINES = 9, LOGGED_FRAMES = 4 };

void say_suspect_briefly(struct text *text, const Oomen__Suspect *suspect)
{
    text_add(text, "%s", suspect->class_name ? names_short_class(suspect->class_name) : "memory");
    if (suspect->n_stack > 0) {
        const size_t own = names_first_own(suspect->stack, suspect->n_stack);
        text_add(text, " from ");
        names_add_stack(text, suspect->stack + (own < suspect->n_stack ? own : 0), 1, 1);
    }
    const size_t own = names_first_own(suspect->holder, suspect->n_holder);
    if (suspect->n_holder > 0) {
        text_add(text, ", held by ");
        names_add_path(text, suspect->holder + (own < suspect->n_holder ? own : 0), 1, false);
    }
}

void say_suspect_amount(struct text *text, const Oomen__Verdict *verdict, const Oomen__Suspect *suspect)
{
    const char *class_name = suspect->class_name ? names_short_class(suspect->class_name) : NULL;
    if (verdict->pattern == OOMEN__PATTERN__PATTERN_RECURSION) {
        text_add(text, "the cycle");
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
    if (class_name) {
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
    case OOMEN__AREA__AREA_THREADS:
        return "started at";
    case OOMEN__AREA__AREA_STACK:
        return "repeating";
    default:
        return "allocated at";
    }
}

void say_warning(struct text *line, const Oomen__Verdict *verdict)
{
    text_add(line, "warning: %s", verdict->summary);
    if (verdict->n_suspects > 0) {
        text_add(line, " Suspect: ");
        say_suspect_briefly(line, verdict->suspects[0]);
    }
}

/* Returns the number of lines added. */
static size_t say_suspect(struct text *text, const Oomen__Verdict *verdict, const Oomen__Suspect *suspect)
{
    text_break(text);
    text_add(text, "  ");
    say_suspect_amount(text, verdict, suspect);
    if (suspect->n_stack > 0) {
        text_add(text, ", %s ", say_stack_verb(verdict));
        names_add_stack(text, suspect->stack, suspect->n_stack, LOGGED_FRAMES);
    }
    if (suspect->n_holder == 0) {
        return 1;
    }
    text_break(text);
    text_add(text, "  held by ");
    names_add_path(text, suspect->holder, suspect->n_holder, false);
    return 2;
}

void say_verdict(struct text *lines, Oomen__Area area, const Oomen__Verdict *verdict)
{
    if (!verdict) {
        text_add(lines, "verdict: %s ran out.", text_area_name(area));
        return;
    }
    text_add(lines, "verdict: %s", verdict->summary);
    size_t count = 1 + (verdict->n_suspects > 0 ? say_suspect(lines, verdict, verdict->suspects[0]) : 0);
    text_break(lines);
    text_add(lines, "  %s", verdict->advice);
    for (size_t i = 0; i < verdict->n_evidence && ++count < MOST_VERDICT_LINES; i++) {
        text_break(lines);
        text_add(lines, "  %s", verdict->evidence[i]);
    }
}
