#include "collector/commands/heaps.h"

#include "collector/cli.h"
#include "collector/heap/saved_graph.h"
#include "collector/json.h"
#include "collector/output.h"
#include "collector/report/heap_diff.h"
#include "collector/report/heap_html.h"
#include "collector/report/heap_text.h"
#include "collector/spool.h"

#include <string.h>

static bool would_lose_dump(const char *path)
{
    return path && heap_input_is_dump(path) && cli_fail("%s is a heap dump, and will not be overwritten", path);
}

static int save(const struct heap_input *input, const char *path)
{
    if (!input->graph)
        return cli_fail("there is no graph to save: %s", input->note);
    FILE *out = output_open(path);
    return out ? output_close(out, path, saved_graph_write(input->graph, out)) : EXIT_CANNOT;
}

static int write_answer(const char *operand, const struct heap_order *order, json_t *answer, const struct model *model)
{
    const struct heap_questions *asked = &order->questions;
    if (asked->under && json_integer_value(json_object_get(json_object_get(answer, "under"), "instance_count")) == 0)
        return cli_fail(
            "nothing reachable is held in a field called %s. Spell it as the tree does, such as Registry.SESSIONS",
            asked->under);
    if (asked->paths_to && json_integer_value(json_object_get(json_object_get(answer, "paths_to"), "objects")) == 0)
        return cli_fail("no strongly reachable object is of a class called %s", asked->paths_to);
    FILE *out = output_open(order->html_path);
    if (!out)
        return EXIT_CANNOT;
    const Oomen__Jvm *jvm = model_state(model)->jvm;
    const bool is_written =
        order->html_path ? heap_html(out, answer, jvm && jvm->service ? jvm->service : basename(spool_name(operand)))
        : order->as_json ? json_print(out, json_incref(answer), true)
                         : heap_text(&(struct printer){out, cli_has_colour(out)}, answer, model);
    return output_close(out, order->html_path, is_written);
}

int heaps_inspect(const char *operand, const struct heap_order *order)
{
    if (would_lose_dump(order->save_path) || would_lose_dump(order->html_path))
        return EXIT_CANNOT;
    struct heap_input input;
    int status = heap_input_open(operand, &order->request, &input) ? EXIT_DONE : EXIT_CANNOT;
    if (status == EXIT_DONE && order->save_path)
        status = save(&input, order->save_path);
    json_t *answer = status == EXIT_DONE ? inspection_value(&input, &order->questions) : NULL;
    status = answer ? write_answer(operand, order, answer, input.model) : EXIT_CANNOT;
    json_decref(answer);
    heap_input_close(&input);
    return status;
}

static json_t *sums_of(const char *operand)
{
    struct heap_input input;
    json_t *answer = heap_input_open(operand, &(struct heap_request){0}, &input)
                         ? inspection_value(&input, &(struct heap_questions){.wants_fields = true})
                         : NULL;
    heap_input_close(&input);
    return answer;
}

int heaps_diff(const char *before, const char *after, bool as_json)
{
    json_t *first = sums_of(before);
    json_t *second = first ? sums_of(after) : NULL;
    json_t *diff = second ? heap_diff_value(first, second) : NULL;
    int status = EXIT_CANNOT;
    if (second)
        status =
            output_close(stdout, NULL,
                         diff && (as_json ? json_print(stdout, json_incref(diff), true)
                                          : heap_diff_text(&(struct printer){stdout, cli_has_colour(stdout)}, diff)));
    json_decref(first);
    json_decref(second);
    json_decref(diff);
    return status;
}
