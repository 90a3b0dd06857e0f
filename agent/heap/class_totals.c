#include "agent/heap/class_totals.h"

#include "agent/os/helper_process.h"

#include <string.h>

enum { FIELDS_MAX = 32, LAID_OUT_MAX = 24 };

Oomen__ClassTotal *class_totals_insert(Oomen__Census *census, struct arena *arena, uint64_t bytes, size_t most)
{
    if (!census->classes)
        census->classes = ARENA_ARRAY(arena, Oomen__ClassTotal *, most);
    if (census->n_classes == most && census->classes[most - 1]->bytes >= bytes)
        return NULL;
    Oomen__ClassTotal *total =
        census->n_classes == most ? census->classes[--census->n_classes] : ARENA_ARRAY(arena, Oomen__ClassTotal, 1);
    size_t at = census->n_classes++;
    for (; at > 0 && census->classes[at - 1]->bytes < bytes; at--)
        census->classes[at] = census->classes[at - 1];
    census->classes[at] = total;
    oomen__class_total__init(total);
    total->name = (char *)"unknown";
    SET(total, bytes, bytes);
    return total;
}

static void add_field(Oomen__ClassTotal *total, struct arena *arena, const struct fields *field)
{
    struct name name;
    name_add_raw(name_clear(&name), fields_name(field));
    Oomen__Field *added = ARENA_ARRAY(arena, Oomen__Field, 1);
    oomen__field__init(added);
    added->name = arena_copy_text(arena, name.text);
    added->offset_bytes = field->offset_bytes;
    added->size_bytes = field_bytes(fields_type_letter(field));
    size_t at = total->n_fields;
    for (; at > 0 && total->fields[at - 1]->offset_bytes > added->offset_bytes; at--)
        total->fields[at] = total->fields[at - 1];
    total->fields[at] = added;
    total->n_fields += total->n_fields < FIELDS_MAX;
}

/* The bytes of an instance's fields. Lists them too, if there is a total to list them in. */
static uint32_t lay_out(const struct class_layout *layout, Oomen__ClassTotal *total, struct arena *arena)
{
    uint32_t data_bytes = 0;
    if (total)
        total->fields = ARENA_ARRAY(arena, Oomen__Field *, FIELDS_MAX + 1);
    struct fields field;
    for (klass_ptr klass = layout->klass; klass; klass = klass_super(klass)) {
        for (fields_start(&field, klass); fields_next(&field);) {
            data_bytes += field.is_static ? 0 : field_bytes(fields_type_letter(&field));
            if (total && !field.is_static)
                add_field(total, arena, &field);
        }
    }
    return data_bytes;
}

struct step {
    Oomen__Census *census;
    struct arena *arena;
    const struct class_layout *layout;
    size_t most;
};

static void add_layout(void *argument)
{
    const struct step *step = argument;
    const struct class_layout *layout = step->layout;
    Oomen__ClassTotal *total = class_totals_insert(step->census, step->arena, layout->bytes, step->most);
    const uint32_t header_bytes = object_format.header_bytes + (layout->helper < 0 ? 4 : 0);
    uint64_t padding_bytes = 0; /* a mirror's or a chunk's rest is data that has no fields */
    if (layout->helper < 0)
        padding_bytes = layout->padding_bytes + layout->objects * (array_header_bytes(layout->helper) - header_bytes);
    else if (layout->type.role != ROLE_MIRROR && layout->type.role != ROLE_STACK_CHUNK)
        padding_bytes = layout->objects *
                        excess(instance_bytes(layout->helper), header_bytes + lay_out(layout, total, step->arena));
    step->census->total_bytes += layout->bytes;
    step->census->header_bytes += layout->objects * header_bytes;
    step->census->padding_bytes += padding_bytes;
    if (!total)
        return;
    SET(total, objects, layout->objects);
    SET(total, header_bytes, layout->objects * header_bytes);
    SET(total, padding_bytes, padding_bytes);
    if (layout->helper > 0)
        SET(total, instance_bytes, instance_bytes(layout->helper));
    struct name name;
    name_add_class(name_clear(&name), klass_name(layout->klass));
    total->name = arena_copy_text(step->arena, name.text);
}

void class_totals_of_heap(Oomen__Census *census, const struct class_table *classes, size_t most)
{
    oomen__census__init(census);
    census->area = OOMEN__AREA__AREA_HEAP;
    census->has_total_bytes = census->has_header_bytes = census->has_padding_bytes = 1;
    for (const struct class_layout *layout = classes->first; layout; layout = layout->next)
        if (layout->objects > 0)
            helper_try(add_layout, &(struct step){census, classes->arena, layout, most});
    for (size_t i = LAID_OUT_MAX; i < census->n_classes; i++)
        census->classes[i]->n_fields = 0;
}
