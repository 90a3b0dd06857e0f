#include "agent/heap/special_objects.h"

#include <string.h>

/* Its frames have no maps that we could read, and a collector may have compressed their references in place. */
static void scan_stack_chunk(struct traversal *t, const struct node *node, uintptr_t chunk)
{
    const uintptr_t stack = chunk + instance_bytes(layout_of_type(node->type)->helper);
    const uint32_t words = peek_u32(chunk + layout_of_type(node->type)->role_offsets[0]);
    for (uintptr_t word = peek_u32(chunk + layout_of_type(node->type)->role_offsets[1]); word < words; word++) {
        uintptr_t guesses[GUESSES_MAX];
        for (size_t i = reference_guesses(peek_word(stack + word * 8), guesses); i-- > 0;)
            traversal_add_candidate(t, guesses[i], tree_link_edge(node));
    }
}

static void note_reference(struct traversal *t, const struct node *node, uintptr_t reference)
{
    const struct class_layout *layout = layout_of_type(node->type);
    const uintptr_t referent = reference_at(&object_format, reference + layout->role_offsets[0]);
    live_heap_of(t)->references[layout->type.role - ROLE_SOFT]++;
    if (!referent || traversal_has_marked(t, referent))
        return;
    /* Once the collector has queued it, only the finalizer thread can free it. */
    if (layout->type.role == ROLE_FINAL && t->pass != PASS_WEAK &&
        reference_at(&object_format, reference + layout->role_offsets[1]))
        traversal_defer(t, &t->backlog, referent, node->first_edge + layout->type.strong_count);
    else if (t->pass != PASS_CUT)
        traversal_defer(t, layout->type.role == ROLE_SOFT ? &t->soft : &t->weak, referent, FLAT_EDGE);
}

static uint64_t classes_of_loader(const struct class_layout *layout, uintptr_t loader)
{
    const uintptr_t list = reference_at(&object_format, loader + layout->role_offsets[0]);
    const klass_ptr list_class = list ? object_class(&object_format, list) : 0;
    const uint32_t size =
        list ? klass_field_offset(list_class, klass_is_named(list_class, "java/util/Vector") ? "elementCount" : "size")
             : 0;
    return size ? peek_u32(list + size) : 0;
}

/* A slice has an attachment, and a mapping a file. A buffer with no cleaner was made over memory of someone else's,
 * which counts as direct only if that is Netty. */
static bool owns_direct_memory(const struct traversal *t, const struct node *node, uintptr_t buffer)
{
    const uint32_t *offsets = layout_of_type(node->type)->role_offsets;
    if (reference_at(&object_format, buffer + offsets[1]) || reference_at(&object_format, buffer + offsets[2]))
        return false;
    if (reference_at(&object_format, buffer + offsets[3]))
        return true;
    const struct class_layout *owner = layout_of_type(t->tree.nodes[t->tree.edges[node->edge].from].type);
    const struct raw_text name = owner ? klass_name(owner->klass) : raw_text_of("");
    return memmem(name.bytes, name.length, "netty/", strlen("netty/")) != NULL;
}

static void count_owned(struct traversal *t, struct node *node, uint64_t size_bytes, bool is_mapped)
{
    *(is_mapped ? &live_heap_of(t)->mapped_bytes : &live_heap_of(t)->direct_bytes) += size_bytes;
    figures_add_buffer(node, size_bytes, is_mapped);
}

static uintptr_t follow_field(uintptr_t object, const char *name)
{
    const uint32_t offset = object ? klass_field_offset(object_class(&object_format, object), name) : 0;
    return offset ? reference_at(&object_format, object + offset) : 0;
}

static uint64_t mapped_by_actions(uintptr_t action)
{
    enum { ACTIONS_MAX = 1 << 18 };
    uint64_t size_bytes = 0;
    for (uint32_t i = 0; action && i < ACTIONS_MAX; i++, action = follow_field(action, "next")) {
        const uintptr_t unmapper = follow_field(action, "val$unmapper");
        const uint32_t offset = unmapper ? klass_field_offset(object_class(&object_format, unmapper), "cap") : 0;
        size_bytes += offset ? peek_word(unmapper + offset) : 0;
    }
    return size_bytes;
}

/* Its list has what closing it would do, of which some is to unmap. A confined one may keep the first action apart, and
 * still has that when its state has turned negative, for closed. */
static uint64_t mapped_by_session(const uint32_t *offsets, uintptr_t session)
{
    if (!offsets[0] || !offsets[1] || (int32_t)peek_u32(session + offsets[1]) < 0)
        return 0;
    const uintptr_t list = reference_at(&object_format, session + offsets[0]);
    return mapped_by_actions(follow_field(list, "fst")) + mapped_by_actions(follow_field(list, "cache"));
}

static void count_buffer(struct traversal *t, struct node *node, uintptr_t buffer)
{
    const struct class_layout *layout = layout_of_type(node->type);
    const uint32_t *offsets = layout->role_offsets;
    if (layout->buffer_kind == BUFFER_UNMAPPER) {
        live_heap_of(t)->tracked_mapped_bytes += offsets[0] ? peek_word(buffer + offsets[0]) : 0;
    } else if (layout->buffer_kind == BUFFER_SESSION) {
        const uint64_t size_bytes = mapped_by_session(offsets, buffer);
        if (size_bytes > 0)
            count_owned(t, node, size_bytes, true);
    } else if (!reference_at(&object_format, buffer + offsets[1]) &&
               reference_at(&object_format, buffer + offsets[2])) {
        count_owned(t, node, peek_u32(buffer + offsets[0]), true);
    } else if (owns_direct_memory(t, node, buffer)) {
        count_owned(t, node, peek_u32(buffer + offsets[0]), false);
    }
}

void special_objects_scan(struct traversal *t, struct node *node, uintptr_t object)
{
    const struct class_layout *layout = layout_of_type(node->type);
    if (layout->type.role >= ROLE_SOFT) {
        note_reference(t, node, object);
    } else if (layout->type.role == ROLE_STACK_CHUNK) {
        scan_stack_chunk(t, node, object);
    } else if (layout->type.role == ROLE_MIRROR) {
        /* The statics of a class that can unload are roots only once the class itself has been reached. */
        const klass_ptr klass = mirror_class(&object_format, object);
        const struct known_class *known = klass ? class_table_admit(&live_heap_of(t)->classes, klass) : NULL;
        if (known && known->can_unload)
            special_objects_add_statics(live_heap_of(t), klass, object, node);
    } else if (layout->type.role == ROLE_BOUNDED && t->pass == PASS_STRONG) {
        bounds_read(&layout->bound, object, node);
    } else if (layout->type.role == ROLE_LOADER && t->pass == PASS_STRONG) {
        node->owned += classes_of_loader(layout, object);
    } else if (layout->type.role == ROLE_DIRECT_BUFFER && t->pass == PASS_STRONG) {
        count_buffer(t, node, object);
    }
}

void special_objects_add_statics(struct live_heap *heap, klass_ptr klass, uintptr_t mirror, const struct node *node)
{
    struct traversal *t = &heap->traversal;
    const uint64_t name_hash = class_table_name_key(&heap->classes, class_table_find(&heap->classes, klass));
    struct fields field;
    for (fields_start(&field, klass); fields_next(&field);) {
        const uintptr_t value = field.is_static && fields_is_reference(&field)
                                    ? reference_at(&object_format, mirror + field.offset_bytes)
                                    : 0;
        if (!value || traversal_has_marked(t, value))
            continue;
        const struct root root = {OOMEN__ROOT_KIND__ROOT_STATIC, field.offset_bytes, klass, .is_final = field.is_final};
        const uint64_t key = hash_pair(name_hash, field.offset_bytes);
        traversal_add(t, value,
                      t->pass == PASS_WEAK ? FLAT_EDGE
                      : node               ? tree_static_edge(&t->tree, node, key, &root)
                                           : tree_root_edge(&t->tree, key, &root));
    }
}
