#include "collector/report/heap_text.h"

#include "collector/report/report.h"

#include <stdlib.h>
#include <string.h>

enum {
    STEPS_MAX = 32,
    SHOWN_SHARE = 100,
    SHOWN_CHILDREN = 8,
    DEEPEST_INDENT = 12,
    SHOWN_PATHS = 40,
    SHOWN_CLASSES = 10,
    SHOWN_WASTERS = 3
};

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static json_int_t number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static struct phrase size_at(const json_t *object, const char *key)
{
    return text_size((double)number_at(object, key));
}

static struct phrase count_at(const json_t *object, const char *key)
{
    return number_at(object, key) > 0 ? text_number(number_at(object, key)) : (struct phrase){"-"};
}

static void print_steps(const struct printer *printer, const char *lead, const json_t *path)
{
    char line[PRINTER_LINE_BYTES];
    struct text text = text_in(line, sizeof line);
    for (size_t i = 0; i < json_array_size(path); i++)
        text_add(&text, "%s%s", i > 0 ? " > " : "", names_short_field(json_string_value(json_array_get(path, i))).text);
    printer_line(printer, TONE_PLAIN, "%s%s", lead, line);
}

/* Folded, as a report folds it. */
static void print_holder(const struct printer *printer, const json_t *suspect)
{
    const json_t *holder = json_object_get(suspect, "holder");
    const char *owner = text_at(json_object_get(suspect, "owner"), "field");
    char *steps[STEPS_MAX];
    size_t count = 0;
    size_t marked = STEPS_MAX;
    for (; count < STEPS_MAX && (steps[count] = (char *)json_string_value(json_array_get(holder, count))); count++)
        marked = marked == STEPS_MAX && strcmp(steps[count], owner) == 0 ? count : marked;
    if (count > 1)
        printer_path(printer, "  held by ", steps, count, marked < count ? marked : count);
}

static void print_verdict(const struct printer *printer, const json_t *answer)
{
    const json_t *verdict = json_object_get(answer, "verdict");
    const json_t *notes = json_object_get(answer, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        printer_line(printer, TONE_CAUTION, "%s", json_string_value(json_array_get(notes, i)));
    printer_line(printer, TONE_STRONG, "%s", text_at(verdict, "summary"));
    print_holder(printer, json_array_get(json_object_get(verdict, "suspects"), 0));
    if (*text_at(verdict, "advice"))
        printer_line(printer, TONE_PLAIN, "%s", text_at(verdict, "advice"));
    fputc('\n', printer->out);
}

/* True if it printed a node that is shared. */
static bool print_nodes(const struct printer *printer, const json_t *nodes, double all_bytes, int depth)
{
    bool has_shared = false;
    for (size_t i = 0; i < json_array_size(nodes) && i < (depth == 0 ? SIZE_MAX : SHOWN_CHILDREN); i++) {
        const json_t *node = json_array_get(nodes, i);
        const double share = (double)number_at(node, "retained_bytes") / all_bytes;
        const bool is_shared = json_is_true(json_object_get(node, "is_shared"));
        if (share * SHOWN_SHARE < 1)
            break;
        printer_line(printer, TONE_PLAIN, "  %8s %4.0f%% %11s %11s  %*s%s (%s)%s", size_at(node, "retained_bytes").text,
                     100 * share, count_at(node, "instances").text, count_at(node, "entries").text,
                     2 * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "",
                     names_short_field(text_at(node, "field")).text, names_short_class(text_at(node, "class")),
                     is_shared ? " *" : "");
        has_shared |= print_nodes(printer, json_object_get(node, "children"), all_bytes, depth + 1) || is_shared;
    }
    return has_shared;
}

static void print_waste(const struct printer *printer, const json_t *waste)
{
    static const char *const KINDS[][2] = {{"empty_collections", "empty collections"},
                                           {"oversized_collections", "the unused slots of tables under a quarter full"},
                                           {"duplicate_strings", "strings that repeat another"}};
    printer_heading(printer, "Waste");
    for (size_t kind = 0; kind < sizeof KINDS / sizeof *KINDS; kind++) {
        const json_t *total = json_object_get(waste, KINDS[kind][0]);
        const json_t *fields = json_object_get(total, "fields");
        if (json_is_object(total))
            printer_line(printer, TONE_PLAIN, "  %8s  %s: %s", size_at(total, "bytes").text, KINDS[kind][1],
                         text_number(number_at(total, "count")).text);
        for (size_t i = 0; i < json_array_size(fields) && i < SHOWN_WASTERS; i++)
            printer_line(printer, TONE_PLAIN, "  %18s  %s", size_at(json_array_get(fields, i), "bytes").text,
                         names_short_field(text_at(json_array_get(fields, i), "field")).text);
    }
}

static void print_values(const struct printer *printer, const json_t *instance)
{
    const json_t *keys = json_object_get(instance, "keys");
    const json_t *prefixes = json_object_get(instance, "key_prefixes");
    char line[PRINTER_LINE_BYTES];
    struct text text = text_in(line, sizeof line);
    if (json_is_string(json_object_get(instance, "name")))
        printer_line(printer, TONE_STRONG, "%24s\"%s\", by %s", "", text_at(instance, "name"),
                     names_short_field(text_at(instance, "name_from")).text);
    for (size_t i = 0; i < json_array_size(keys); i++)
        text_add(&text, "%s\"%s\"", i > 0 ? ", " : "", json_string_value(json_array_get(keys, i)));
    if (text.length > 0)
        printer_line(printer, TONE_PLAIN, "%24skeys such as %s", "", line);
    for (size_t i = 0; i < json_array_size(prefixes); i++)
        printer_line(printer, TONE_PLAIN, "%24s%.0f%% of a sample start with \"%s\"", "",
                     100 * json_number_value(json_object_get(json_array_get(prefixes, i), "share")),
                     text_at(json_array_get(prefixes, i), "prefix"));
}

static void print_under(const struct printer *printer, const json_t *under)
{
    const json_t *instances = json_object_get(under, "instances");
    const json_t *classes = json_object_get(under, "classes");
    printer_line(printer, TONE_STRONG, "%s retains %s. Instances: %s. Entries: %s.", text_at(under, "field"),
                 size_at(under, "retained_bytes").text, count_at(under, "instance_count").text,
                 text_number(number_at(under, "entries")).text);
    printer_heading(printer, "  retained     entries  the largest instances");
    for (size_t i = 0; i < json_array_size(instances); i++) {
        const json_t *instance = json_array_get(instances, i);
        char lead[PRINTER_LINE_BYTES];
        snprintf(lead, sizeof lead, "  %8s %11s  ", size_at(instance, "retained_bytes").text,
                 count_at(instance, "entries").text);
        print_steps(printer, lead, json_object_get(instance, "path"));
        print_values(printer, instance);
    }
    printer_heading(printer, "      size     objects  what they are made of");
    for (size_t i = 0; i < json_array_size(classes); i++)
        printer_line(printer, TONE_PLAIN, "  %8s %11s  %s", size_at(json_array_get(classes, i), "bytes").text,
                     count_at(json_array_get(classes, i), "objects").text,
                     text_at(json_array_get(classes, i), "class"));
}

static void print_paths(const struct printer *printer, const json_t *found)
{
    const json_t *paths = json_object_get(found, "paths");
    printer_line(printer, TONE_STRONG, "%s takes %s, not counting what it refers to. Objects: %s. Paths: %s.",
                 text_at(found, "class"), size_at(found, "bytes").text, count_at(found, "objects").text,
                 count_at(found, "path_count").text);
    printer_heading(printer, "      objects  path");
    for (size_t i = 0; i < json_array_size(paths) && i < SHOWN_PATHS; i++) {
        char lead[PRINTER_LINE_BYTES];
        snprintf(lead, sizeof lead, "  %11s  ", count_at(json_array_get(paths, i), "objects").text);
        print_steps(printer, lead, json_object_get(json_array_get(paths, i), "path"));
    }
    if (json_array_size(paths) > SHOWN_PATHS)
        printer_line(printer, TONE_PLAIN, "  --json lists more.");
}

static void print_overview(const struct printer *printer, const json_t *answer, const Oomen__Walk *walk)
{
    inspect_print_totals(printer, walk);
    printer_heading(printer, "  retained share   instances     entries  field");
    if (print_nodes(printer, json_object_get(answer, "retained"), (double)walk->strong_bytes, 0))
        printer_line(printer, TONE_PLAIN, "  * Some of it is also held from elsewhere, which --paths-to shows.");
    print_waste(printer, json_object_get(answer, "waste"));
    if (walk->census) {
        printer_heading(printer, "Classes");
        printer_classes(printer, walk->census, SHOWN_CLASSES);
    }
}

bool heap_text(const struct printer *printer, const json_t *answer, const struct model *model)
{
    const json_t *under = json_object_get(answer, "under");
    const json_t *paths_to = json_object_get(answer, "paths_to");
    print_verdict(printer, answer);
    if (json_is_object(under))
        print_under(printer, under);
    if (json_is_object(under) && json_is_object(paths_to))
        fputc('\n', printer->out);
    if (json_is_object(paths_to))
        print_paths(printer, paths_to);
    if (!json_is_array(json_object_get(answer, "retained")))
        return inspect_text(printer->out, model, printer->has_colour);
    if (!json_is_object(under) && !json_is_object(paths_to))
        print_overview(printer, answer, model_state(model)->walk);
    return !ferror(printer->out);
}
