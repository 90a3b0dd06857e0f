#include "tests/support/records.h"

#include <stdlib.h>

json_t *records_of(const char *trace, const char *type)
{
    json_t *bodies = json_array();
    char *lines = format("%s", process_must(format("exec '%s' export '%s' --format jsonl", OOMEN_PATH, trace))->out);
    for (const char *line; (line = strsep(&lines, "\n"));) {
        json_t *record = json_loads(line, 0, NULL);
        if (json_object_get(record, type))
            json_array_append(bodies, json_object_get(record, type));
        json_decref(record);
    }
    return bodies;
}

json_t *record_last(const char *trace, const char *type)
{
    const json_t *bodies = records_of(trace, type);
    if (json_array_size(bodies) == 0)
        test_fail("%s has no %s record", trace, type);
    return json_array_get(bodies, json_array_size(bodies) - 1);
}

const char *json_shown(const json_t *value)
{
    return value ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : "nothing";
}

json_t *json_find(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (strstr(json_shown(json_array_get(array, i)), text))
            return json_array_get(array, i);
    return NULL;
}

double printed_number(const struct process *process, const char *key)
{
    const char *out = format("\n%s", process_out(process));
    const char *found = strstr(out, format("\n%s=", key));
    if (!found)
        test_fail("no %s= in:%s\n%s", key, out, process_err(process));
    return strtod(found + strlen(key) + 2, NULL);
}
