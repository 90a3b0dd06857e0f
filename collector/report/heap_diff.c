#include "collector/report/heap_diff.h"

#include <stdlib.h>

enum { SHOWN_ROWS = 15 };

/* A field whose change is nearly all that of one field below it only passes that on, unless its own entries changed. */
static const double PASSED_ON_SHARE = 0.9;

static json_int_t number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static json_int_t change_in(const json_t *row, const char *key)
{
    return number_at(json_object_get(row, "after"), key) - number_at(json_object_get(row, "before"), key);
}

static int largest_change_first(const void *left, const void *right)
{
    const json_int_t a = llabs(number_at(*(json_t *const *)left, "change_bytes"));
    const json_int_t b = llabs(number_at(*(json_t *const *)right, "change_bytes"));
    return (a < b) - (a > b);
}

/* Both are objects of figures by name. Returns an object of rows by name. */
static json_t *compare(json_t *before, json_t *after, const char *name_key, const char *bytes_key)
{
    json_t *names = json_copy(before);
    json_t *rows = json_object_update(names, after) == 0 ? json_object() : NULL;
    const char *name;
    json_t *unused;
    json_object_foreach (names, name, unused) {
        json_t *row = json_pack("{ss sO? sO?}", name_key, name, "before", json_object_get(before, name), "after",
                                json_object_get(after, name));
        json_object_set_new(row, "change_bytes", json_integer(change_in(row, bytes_key)));
        json_object_set_new(rows, name, row);
    }
    json_decref(names);
    return rows;
}

static void mark_passers(json_t *rows)
{
    const char *name;
    json_t *row;
    json_object_foreach (rows, name, row) {
        const json_t *figures = json_object_get(row, json_is_null(json_object_get(row, "after")) ? "before" : "after");
        json_t *above = json_object_get(rows, json_string_value(json_object_get(figures, "above")));
        const double share = (double)number_at(row, "change_bytes") / (double)number_at(above, "change_bytes");
        if (above && share >= PASSED_ON_SHARE && change_in(above, "entries") == 0)
            json_object_set_new(above, "passes_on", json_true());
    }
}

/* Takes over the rows. */
static json_t *sorted(json_t *rows)
{
    json_t **changed = rows ? calloc(json_object_size(rows) + 1, sizeof(json_t *)) : NULL;
    json_t *list = changed ? json_array() : NULL;
    size_t count = 0;
    const char *name;
    json_t *row;
    if (changed) {
        json_object_foreach (rows, name, row)
            if (number_at(row, "change_bytes") != 0 && !json_object_get(row, "passes_on"))
                changed[count++] = row;
        qsort(changed, count, sizeof(json_t *), largest_change_first);
    }
    for (size_t i = 0; i < count; i++)
        json_array_append(list, changed[i]);
    free(changed);
    json_decref(rows);
    return list;
}

json_t *heap_diff_value(const json_t *before, const json_t *after)
{
    json_t *fields =
        compare(json_object_get(before, "fields"), json_object_get(after, "fields"), "field", "retained_bytes");
    json_t *classes =
        compare(json_object_get(before, "class_totals"), json_object_get(after, "class_totals"), "class", "bytes");
    mark_passers(fields);
    return json_pack("{s{sO sO} s{sO sO} so so}", "before", "strong_bytes", json_object_get(before, "strong_bytes"),
                     "notes", json_object_get(before, "notes"), "after", "strong_bytes",
                     json_object_get(after, "strong_bytes"), "notes", json_object_get(after, "notes"), "owners",
                     sorted(fields), "classes", sorted(classes));
}

static struct phrase with_sign(json_int_t change, struct phrase magnitude)
{
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s%.30s", change > 0 ? "+" : "", magnitude.text);
    return phrase;
}

static void print_rows(const struct printer *printer, const json_t *rows, const char *name_key, const char *bytes_key,
                       const char *count_key)
{
    char title[PRINTER_LINE_BYTES];
    snprintf(title, sizeof title, "     change   before    after %12s  %s", count_key, name_key);
    if (json_array_size(rows) > 0)
        printer_heading(printer, title);
    for (size_t i = 0; i < json_array_size(rows) && i < SHOWN_ROWS; i++) {
        const json_t *row = json_array_get(rows, i);
        const json_int_t bytes = number_at(row, "change_bytes");
        printer_line(printer, TONE_PLAIN, "  %9s %8s %8s %12s  %s", with_sign(bytes, text_size((double)bytes)).text,
                     text_size((double)number_at(json_object_get(row, "before"), bytes_key)).text,
                     text_size((double)number_at(json_object_get(row, "after"), bytes_key)).text,
                     with_sign(change_in(row, count_key), text_number(change_in(row, count_key))).text,
                     json_string_value(json_object_get(row, name_key)));
    }
}

bool heap_diff_text(const struct printer *printer, const json_t *diff)
{
    static const char *const SIDES[][2] = {{"before", "The first"}, {"after", "The second"}};
    for (size_t side = 0; side < 2; side++) {
        const json_t *notes = json_object_get(json_object_get(diff, SIDES[side][0]), "notes");
        for (size_t i = 0; i < json_array_size(notes); i++)
            printer_line(printer, TONE_CAUTION, "%s: %s", SIDES[side][1], json_string_value(json_array_get(notes, i)));
    }
    printer_line(printer, TONE_STRONG, "What is strongly reachable went from %s to %s.",
                 text_size((double)number_at(json_object_get(diff, "before"), "strong_bytes")).text,
                 text_size((double)number_at(json_object_get(diff, "after"), "strong_bytes")).text);
    print_rows(printer, json_object_get(diff, "owners"), "field", "retained_bytes", "entries");
    print_rows(printer, json_object_get(diff, "classes"), "class", "bytes", "objects");
    return !ferror(printer->out);
}
