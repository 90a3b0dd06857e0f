#include "model/render/names.h"

#include <string.h>

const char *names_short_class(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

void names_add_stack(struct text *text, char *const *frames, size_t count, size_t most)
{
    const size_t own = names_first_own(frames, count);
    size_t shown = 0;
    for (size_t i = 0; i < count && shown < most; i++) {
        if (i == 0 || i >= own || own == count) {
            text_add(text, "%s%s",
                     shown == 0            ? ""
                     : i == own && own > 1 ? " < ... < "
                                           : " < ",
                     names_without_package(frames[i]));
            shown++;
        }
    }
}

void names_add_path(struct text *text, char *const *steps, size_t count, size_t marked)
{
    for (size_t i = 0; i < count; i++) {
        const bool folds = i != marked && names_is_collection_field(steps[i]);
        if (folds && i > 0 && names_is_collection_field(steps[i - 1])) {
            continue;
        }
        const size_t label = names_label_length(steps[i]);
        const char *name = names_without_package(steps[i] + label);
        text_add(text, "%s%s%.*s%.*s%s", i > 0 ? " > " : "", i == marked ? "[" : "", (int)label, steps[i],
                 (int)(folds ? strcspn(name, "$.") : strlen(name)), name, i == marked ? "]" : "");
    }
}

struct safe_name names_short_field(const char *field)
{
    struct safe_name name;
    struct text text = text_in(name.text, sizeof name.text);
    const size_t label = names_label_length(field);
    text_add(&text, "%.*s%s", (int)label, field, names_without_package(field + label));
    return name;
}

size_t names_owner_step(const Oomen__Suspect *suspect)
{
    size_t step = 0;
    while (step < suspect->n_holder && !(suspect->owner && strcmp(suspect->holder[step], suspect->owner->field) == 0)) {
        step++;
    }
    return step;
}

bool names_is_tmpfs(const Oomen__Suspect *suspect)
{
    return suspect->class_name && strcmp(suspect->class_name, "tmpfs") == 0;
}
