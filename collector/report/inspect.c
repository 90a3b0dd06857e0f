#include "collector/json.h"
#include "collector/ranking.h"
#include "collector/report/printer.h"
#include "collector/report/report.h"

#include <math.h>
#include <stdlib.h>

enum { SHOWN_HOLDERS = 12, SHOWN_CLASSES = 15, LEAST_DIRECT_BYTES = 1 << 20 };

static void print_direct_memory(const struct printer *printer, const Oomen__Walk *walk)
{
    if (walk->direct_bytes < LEAST_DIRECT_BYTES)
        return;
    const Oomen__Holder *most = NULL;
    for (size_t i = 0; i < walk->n_holders; i++)
        most = walk->holders[i]->direct_bytes > (most ? most->direct_bytes : 0) ? walk->holders[i] : most;
    printer_line(printer, TONE_PLAIN, "Its buffers own %s of direct memory, which the sizes below leave out.",
                 text_size((double)walk->direct_bytes).text);
    if (most) {
        char lead[PRINTER_LINE_BYTES];
        snprintf(lead, sizeof lead, "  %s of that is held by ", text_size((double)most->direct_bytes).text);
        printer_path(printer, lead, most->steps, most->n_steps, most->owner_step);
    }
}

void inspect_print_totals(const struct printer *printer, const Oomen__Walk *walk)
{
    printer_line(printer, TONE_STRONG, "%s in %s objects is strongly reachable.",
                 text_size((double)walk->strong_bytes).text, text_number((int64_t)walk->strong_objects).text);
    if (walk->has_soft_bytes)
        printer_line(printer, TONE_PLAIN, "Soft references alone hold %s more, and weak or phantom ones %s.",
                     text_size((double)walk->soft_bytes).text, text_size((double)walk->weak_bytes).text);
    print_direct_memory(printer, walk);
    if (walk->has_duration_us)
        printer_line(printer, TONE_PLAIN,
                     "The walk took %s, paused the JVM for %s and followed %.1f%% of the references.",
                     text_duration((double)walk->duration_us / 1e6).text,
                     text_duration((double)walk->pause_us / 1e6).text, 100 * walk->coverage);
}

bool inspect_text(FILE *out, const struct model *model, bool has_colour)
{
    const struct printer printer = {out, has_colour};
    const Oomen__Walk *walk = model_state(model)->walk;
    if (!walk)
        return false;
    inspect_print_totals(&printer, walk);
    printer_holders(&printer, walk, SHOWN_HOLDERS);
    if (walk->census) {
        printer_heading(&printer, "Classes");
        printer_classes(&printer, walk->census, SHOWN_CLASSES);
    }
    return !ferror(out);
}

static json_t *class_value(const Oomen__ClassTotal *total)
{
    json_t *fields = json_array();
    for (size_t i = 0; i < total->n_fields; i++) {
        const Oomen__Field *field = total->fields[i];
        json_array_append_new(fields,
                              json_pack("{so so so}", "name", json_name(field->name), "offset_bytes",
                                        json_count(field->offset_bytes), "size_bytes", json_count(field->size_bytes)));
    }
    return json_pack("{so so so so so so so}", "class", json_name(total->name), "objects", JSON_KNOWN(total, objects),
                     "bytes", JSON_KNOWN(total, bytes), "header_bytes", JSON_KNOWN(total, header_bytes),
                     "padding_bytes", JSON_KNOWN(total, padding_bytes), "instance_bytes",
                     JSON_KNOWN(total, instance_bytes), "fields", fields);
}

json_t *census_value(const Oomen__Census *census)
{
    json_t *classes = json_array();
    for (size_t i = 0; census && i < census->n_classes; i++)
        json_array_append_new(classes, class_value(census->classes[i]));
    return classes;
}

static json_t *holder_value(const Oomen__Holder *holder)
{
    return json_pack("{so so so so so so so so}", "holder", json_names(holder->steps, holder->n_steps), "class",
                     json_name(holder->class_name), "bytes", JSON_KNOWN(holder, bytes), "objects",
                     JSON_KNOWN(holder, objects), "retained_bytes", JSON_KNOWN(holder, retained_bytes), "direct_bytes",
                     JSON_KNOWN(holder, direct_bytes), "classes", JSON_KNOWN(holder, classes), "shared_with",
                     holder->n_shared_with > 0 ? json_names(holder->shared_with, holder->n_shared_with) : json_null());
}

static json_t *references_value(const Oomen__Walk *walk)
{
    return json_pack("{so so so so}", "soft", JSON_KNOWN(walk, soft_references), "weak",
                     JSON_KNOWN(walk, weak_references), "phantom", JSON_KNOWN(walk, phantom_references), "final",
                     JSON_KNOWN(walk, final_references));
}

/* With no walk, the classes are the sliced census's and the rest is null. */
json_t *inspect_value(const struct model *model)
{
    static const Oomen__Walk no_walk = OOMEN__WALK__INIT;
    const Oomen__Checkpoint *state = model_state(model);
    const Oomen__Walk *walk = state->walk ? state->walk : &no_walk;
    const Oomen__Holder **largest = ranking_holders(walk);
    json_t *holders = largest ? json_array() : NULL;
    for (size_t i = 0; largest && largest[i]; i++)
        json_array_append_new(holders, holder_value(largest[i]));
    free(largest);
    return json_pack(
        "{so so so so so so so so so so so so}", "at_s", json_seconds_if(state->has_walk_at_us, state->walk_at_us),
        "pause_s", json_seconds_if(walk->has_pause_us, walk->pause_us), "duration_s",
        json_seconds_if(walk->has_duration_us, walk->duration_us), "coverage",
        json_measure(walk->has_coverage ? walk->coverage : NAN), "strong_bytes", JSON_KNOWN(walk, strong_bytes),
        "strong_objects", JSON_KNOWN(walk, strong_objects), "soft_bytes", JSON_KNOWN(walk, soft_bytes), "weak_bytes",
        JSON_KNOWN(walk, weak_bytes), "waste_bytes", JSON_KNOWN(walk, waste_bytes), "references",
        references_value(walk), "classes", census_value(ranking_classes(state)), "holders", holders);
}
