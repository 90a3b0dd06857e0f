#include "agent/heap/bounds.h"

bool bounds_learn(struct bound_layout *layout, klass_ptr klass, const char *ancestor)
{
    const char *const *names = figures_bound_fields(ancestor);
    for (size_t i = 0; names && i < BOUND_FIELDS; i++) {
        struct fields field;
        if (names[i] && klass_find_field(klass, names[i], &field)) {
            layout->offsets[i] = field.offset_bytes;
            layout->type_letters[i] = fields_type_letter(&field);
        }
    }
    return names != NULL;
}

/* 0 for a field that is absent. */
static uint64_t read_number(const struct bound_layout *layout, uintptr_t collection, size_t field)
{
    const uintptr_t at = collection + layout->offsets[field];
    switch (layout->type_letters[field]) {
    case 'I':
        return figures_of_int(peek_u32(at));
    case 'J':
        return figures_of_long(peek_word(at));
    case '[':
        return reference_at(&object_format, at) ? array_length(&object_format, reference_at(&object_format, at)) : 0;
    default:
        return 0;
    }
}

void bounds_read(const struct bound_layout *layout, uintptr_t collection, struct node *node)
{
    uint64_t figures[BOUND_FIELDS];
    for (size_t i = 0; i < BOUND_FIELDS; i++)
        figures[i] = read_number(layout, collection, i);
    figures_add_bound(node, figures, layout->type_letters[BOUND_MAXIMUM] != 0);
}
