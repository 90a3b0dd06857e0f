#include "collector/heap/analysis.h"

#include "collector/heap/bulk.h"
#include "collector/json.h"

#include <ctype.h>
#include <string.h>

enum { STEPS_SHOWN = 25 };

typedef int comparer(const char *left, const char *right, size_t length);

static bool ends_in(const char *name, struct raw_text words, comparer *compare)
{
    const size_t length = strlen(name);
    const char *tail = length >= words.length ? name + length - words.length : NULL;
    return tail && compare(tail, words.bytes, words.length) == 0 && (tail == name || strchr(". $", tail[-1]));
}

uint64_t *analysis_match_names(const struct analysis *analysis, const char *words, enum name_kind kind)
{
    static const char *const LEADS[] = {"static ", "thread-local "};
    const struct object_graph *graph = analysis->graph;
    words += strspn(words, " \t\r\n");
    for (size_t i = 0; i < sizeof LEADS / sizeof *LEADS; i++)
        words += strncasecmp(words, LEADS[i], strlen(LEADS[i])) == 0 ? strlen(LEADS[i]) : 0;
    struct name wanted;
    name_add(name_clear(&wanted), words + strspn(words, " "));
    while (wanted.length > 0 && isspace((unsigned char)wanted.text[wanted.length - 1]))
        wanted.length--;
    for (size_t i = 0; i < wanted.length && !strstr(wanted.text, "thread "); i++)
        if (wanted.text[i] == '/' || wanted.text[i] == '#')
            wanted.text[i] = '.';

    uint64_t *is_class = bits_new(graph->name_count);
    uint64_t *matches = is_class ? bits_new(graph->name_count) : NULL;
    for (uint32_t type = 0; matches && type < graph->type_count; type++)
        bits_set(is_class, graph->types[type].name);
    bool has_found = wanted.length == 0;
    for (int ignores_case = 0; matches && ignores_case <= 1 && !has_found; ignores_case++) {
        for (uint32_t name = 1; name < graph->name_count; name++) {
            if (bits_has(is_class, name) == (kind == NAME_OF_CLASS) &&
                ends_in(graph_name(graph, name), (struct raw_text){wanted.text, wanted.length},
                        ignores_case ? strncasecmp : strncmp)) {
                bits_set(matches, name);
                has_found = true;
            }
        }
    }
    bulk_free(is_class);
    return matches;
}

json_t *analysis_path_value(const struct analysis *analysis, uint32_t object)
{
    uint32_t fields[STEPS_SHOWN];
    size_t count = 0;
    for (; object; object = first_paths_holder(&analysis->paths, object)) {
        const uint32_t field = first_paths_field(&analysis->paths, object);
        size_t known = 0;
        while (known < count && fields[known] != field)
            known++;
        /* The last place ends up with the root, however long the path is. */
        if (known == count)
            fields[count < STEPS_SHOWN ? count++ : STEPS_SHOWN - 1] = field;
    }
    json_t *steps = json_array();
    while (count > 0)
        json_array_append_new(steps, json_name(graph_name(analysis->graph, fields[--count])));
    return steps;
}
