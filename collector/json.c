#include "collector/json.h"

#include "model/model.h"

#include <math.h>

/* Enough for microseconds after weeks, without the noise of binary fractions. */
enum { DIGITS = 14 };

json_t *json_name(const char *untrusted)
{
    if (!untrusted)
        return json_null();
    json_t *name = json_string(untrusted);
    return name ? name : json_string(text_safe(untrusted).text);
}

json_t *json_names(char *const *untrusted, size_t count)
{
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(names, json_name(untrusted[i]));
    return names;
}

json_t *json_pooled_names(json_t *pool, char *const *untrusted, size_t count)
{
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *name = json_object_get(pool, untrusted[i]);
        if (name || json_object_set_new_nocheck(pool, untrusted[i], name = json_name(untrusted[i])) == 0)
            json_array_append(names, name);
    }
    return names;
}

json_t *json_count(uint64_t value)
{
    return json_integer(value > INT64_MAX ? INT64_MAX : (json_int_t)value);
}

json_t *json_count_if(bool is_known, uint64_t value)
{
    return is_known ? json_count(value) : json_null();
}

json_t *json_measure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_seconds_if(bool is_known, uint64_t us)
{
    return json_measure(is_known ? (double)us / 1e6 : NAN);
}

bool json_write(FILE *out, json_t *value, bool is_indented)
{
    const size_t flags = (is_indented ? JSON_INDENT(2) : JSON_COMPACT) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS);
    const bool is_written = value && json_dumpf(value, out, flags) == 0;
    json_decref(value);
    return is_written;
}

bool json_print(FILE *out, json_t *value, bool is_indented)
{
    return json_write(out, value, is_indented) && fputc('\n', out) != EOF;
}

/* In JSON a '<' can only be inside a string, where its escape means the same. */
static int write_without_markup(const char *json, size_t size_bytes, void *out)
{
    for (size_t i = 0; i < size_bytes; i++)
        if (json[i] == '<')
            fputs("\\u003c", out);
        else
            fputc(json[i], out);
    return ferror(out) ? -1 : 0;
}

bool json_print_in_page(FILE *out, const char *before, json_t *value, const char *after)
{
    const bool is_written =
        value && fputs(before, out) >= 0 &&
        json_dump_callback(value, write_without_markup, out, JSON_COMPACT | JSON_REAL_PRECISION(12)) == 0 &&
        fputs(after, out) >= 0;
    json_decref(value);
    return is_written;
}
