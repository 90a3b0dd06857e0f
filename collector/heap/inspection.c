#include "collector/heap/inspection.h"

#include "collector/cli.h"
#include "collector/heap/bulk.h"
#include "collector/heap/graph_walk.h"
#include "collector/heap/paths_to.h"
#include "collector/heap/retained_tree.h"
#include "collector/heap/under.h"
#include "collector/heap/waste.h"
#include "collector/json.h"
#include "collector/report/report.h"

static bool put(json_t *answer, const char *key, json_t *value)
{
    return json_object_set_new(answer, key, value) == 0;
}

/* Every class, where a Walk lists only the largest. */
static json_t *class_totals_value(const struct analysis *analysis)
{
    const struct object_graph *graph = analysis->graph;
    struct {
        uint64_t objects, bytes;
    } *totals = bulk_new(graph->name_count, sizeof *totals);
    json_t *classes = totals ? json_object() : NULL;
    for (uint32_t object = 1; classes && object < graph->count; object++) {
        totals[graph_type(graph, object)->name].objects += analysis->paths.place_of[object] != 0;
        totals[graph_type(graph, object)->name].bytes +=
            analysis->paths.place_of[object] ? graph_bytes(graph, object) : 0;
    }
    for (uint32_t name = 0; classes && name < graph->name_count; name++)
        if (totals[name].objects > 0)
            put(classes, text_safe(graph_name(graph, name)).text,
                json_pack("{so so}", "objects", json_count(totals[name].objects), "bytes",
                          json_count(totals[name].bytes)));
    bulk_free(totals);
    return classes;
}

/* The last use of the dominators, since the tree is grown in their place. */
static bool add_tree(struct analysis *analysis, bool wants_fields, json_t *answer)
{
    struct retained_tree tree = {0};
    const bool is_added = retained_tree_grow(analysis->graph, &analysis->paths, analysis->dominators.of, &tree) &&
                          put(answer, "retained", retained_tree_value(&tree, analysis->graph)) &&
                          (!wants_fields || (put(answer, "fields", retained_tree_fields(&tree, analysis->graph)) &&
                                             put(answer, "class_totals", class_totals_value(analysis))));
    retained_tree_free(&tree);
    return is_added;
}

/* Values with no field named are those of the likeliest owner. */
static bool add_exact_answers(struct heap_input *input, const struct heap_questions *questions,
                              const uint64_t *is_duplicate, json_t *answer)
{
    struct analysis analysis = {input->graph, .read_texts = input->read_texts, .text_source = input};
    const json_t *suspect = json_array_get(json_object_get(json_object_get(answer, "verdict"), "suspects"), 0);
    const char *owner = json_string_value(json_object_get(json_object_get(suspect, "owner"), "field"));
    const char *under = questions->under || !input->read_texts ? questions->under : owner;
    bool is_added = dominators_find(input->graph, &analysis.dominators);
    is_added = is_added && first_paths_find(input->graph, &analysis.dominators, &analysis.paths) &&
               put(answer, "waste", waste_value(input->graph, &analysis.paths, is_duplicate)) &&
               (!under || put(answer, "under", under_value(&analysis, under))) &&
               (!questions->paths_to || put(answer, "paths_to", paths_to_value(&analysis, questions->paths_to))) &&
               add_tree(&analysis, questions->wants_fields, answer);
    dominators_free(&analysis.dominators);
    first_paths_free(&analysis.paths);
    return is_added;
}

static bool walk_graph(struct heap_input *input, bool is_quick, uint64_t **is_duplicate)
{
    uint64_t *is_strong = bits_new(input->graph->count);
    input->model = is_strong ? graph_walk(input->graph, is_strong) : NULL;
    const bool is_walked = input->model && (is_quick || !input->graph->hashes ||
                                            (*is_duplicate = waste_find_duplicates(input->graph, is_strong)));
    bulk_free(is_strong);
    return is_walked;
}

static json_t *walk_value(const struct heap_input *input)
{
    json_t *answer = inspect_value(input->model);
    Oomen__Verdict *verdict = model_inspection(input->model);
    json_t *words = verdict ? verdict_value(verdict) : NULL;
    model_verdict_free(verdict);
    json_t *notes =
        input->graph && *input->graph->note ? json_pack("[o]", json_name(input->graph->note)) : json_array();
    json_t *more = json_pack("{s{sO sO sO} sn sn sn sn so}", "verdict", "summary", json_object_get(words, "summary"),
                             "advice", json_object_get(words, "advice"), "suspects", json_object_get(words, "suspects"),
                             "retained", "waste", "under", "paths_to", "notes", notes);
    json_decref(words);
    if (json_object_update_new(answer, more) == 0)
        return answer;
    json_decref(answer);
    return NULL;
}

json_t *inspection_value(struct heap_input *input, const struct heap_questions *questions)
{
    const bool is_live = input->model != NULL;
    uint64_t *is_duplicate = NULL;
    json_t *answer = is_live || walk_graph(input, questions->is_quick, &is_duplicate) ? walk_value(input) : NULL;
    if (!answer || (input->graph && !questions->is_quick && !add_exact_answers(input, questions, is_duplicate, answer)))
        heap_input_say_no_room(input->note);
    bulk_free(is_duplicate);
    cli_status(NULL);
    if (!answer ||
        (*input->note && (questions->under || questions->paths_to || questions->wants_fields || input->read_texts))) {
        json_decref(answer);
        cli_fail("that cannot be answered: %s", input->note);
        return NULL;
    }
    if (*input->note)
        json_array_append_new(json_object_get(answer, "notes"),
                              json_sprintf("This is from the walk alone, as with --quick: %s.", input->note));
    return answer;
}
