#include "model/render/owner_text.h"

void owner_text_add_contents(struct text *text, Oomen__Area area, const Oomen__Suspect *suspect)
{
    const Oomen__Owner *owner = suspect->owner;
    const bool is_of_classes = area == OOMEN__AREA__AREA_METASPACE || area == OOMEN__AREA__AREA_CLASS_SPACE;
    const bool is_of_loaders = owner->loaders > 2 && (is_of_classes || 4 * owner->loaders >= owner->entries);
    text_add(text, "%s%s", text_size((double)suspect->bytes).text,
             area == OOMEN__AREA__AREA_DIRECT   ? " of direct memory"
             : area == OOMEN__AREA__AREA_MAPPED ? " of mapped memory"
                                                : "");
    if (is_of_loaders) {
        text_add(text, " in %s with %s", text_count_of((double)owner->loaders, "class loader", "class loaders").text,
                 text_count_of((double)owner->classes, "class", "classes").text);
    } else if (is_of_classes) {
        text_add(text, " in %s", text_count_of((double)owner->classes, "class", "classes").text);
    } else if (owner->array_bytes > 0) {
        text_add(text, ", %s one array", owner->array_bytes >= suspect->bytes / 20 * 19 ? "in" : "mostly in");
    } else if (owner->entries > 0 && !owner_text_is_threads(owner)) {
        text_add(text, " in %s", text_count_of((double)owner->entries, "entry", "entries").text);
    }
    if (owner_text_is_threads(owner)) {
        text_add(text, "%s through %s", is_of_loaders ? "," : "",
                 text_count_of((double)owner->entries, "thread", "threads").text);
    } else if (owner->instances > 1 && !is_of_loaders) {
        text_add(text, " over %s", text_count_of((double)owner->instances, "instance", "instances").text);
    }
}
