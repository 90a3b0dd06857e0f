#include "agent/heap/class_layouts.h"

#include "agent/os/helper_process.h"
#include "graph/collections.h"

#include <string.h>
#include <xxhash.h>

enum {
    CLASSES_MAX = 1 << 20,
    LATE_CLASSES = 2048,
    REFERENCES_MAX = 4096,
    LAYOUT_BUCKETS = 4096,
    FAMILY_SLOTS = 1 << 15,
    RELATIVES_TOLD_APART = 32
};

static const struct {
    const char *ancestor;
    enum role role;
    const char *fields[ROLE_FIELDS_MAX];
    enum buffer_kind buffer_kind;
} roles[] = {
    {"java/lang/Class", ROLE_MIRROR},
    {"jdk/internal/vm/StackChunk", ROLE_STACK_CHUNK, {"size", "sp"}},
    {"java/lang/ClassLoader", ROLE_LOADER, {"classes"}},
    {"java/nio/DirectByteBuffer", ROLE_DIRECT_BUFFER, {"capacity", "att", "fd", "cleaner"}},
    {"jdk/internal/foreign/MemorySessionImpl", ROLE_DIRECT_BUFFER, {"resourceList", "state"}, BUFFER_SESSION},
    {"sun/nio/ch/FileChannelImpl$DefaultUnmapper", ROLE_DIRECT_BUFFER, {"cap"}, BUFFER_UNMAPPER},
    {"java/lang/ThreadLocal", ROLE_THREAD_LOCAL},
    {"java/lang/ref/SoftReference", ROLE_SOFT, {"referent"}},
    {"java/lang/ref/WeakReference", ROLE_WEAK, {"referent"}},
    {"java/lang/ref/PhantomReference", ROLE_PHANTOM, {"referent"}},
    {"java/lang/ref/FinalReference", ROLE_FINAL, {"referent", "next"}},
};

static struct known_class *slot_for(const struct class_table *classes, klass_ptr klass)
{
    size_t at = (klass * 0x9e3779b97f4a7c15ULL) >> 40U & classes->slot_mask;
    while (classes->slots[at].klass && classes->slots[at].klass != klass)
        at = (at + 1) & classes->slot_mask;
    return &classes->slots[at];
}

static void learn_loader(void *argument)
{
    struct known_class *known = argument;
    const uintptr_t loader = klass_loader(known->klass);
    const struct raw_text name = loader ? klass_name(object_class(&object_format, loader)) : raw_text_of("");
    known->can_unload = loader && !raw_text_starts_with(name, "jdk/internal/loader/ClassLoaders$") &&
                        !raw_text_starts_with(name, "sun/misc/Launcher$");
}

static struct known_class *add(struct class_table *classes, klass_ptr klass)
{
    struct known_class *known = slot_for(classes, klass);
    if (!known->klass && 4 * classes->count >= 3 * classes->slot_mask)
        return NULL;
    classes->count += !known->klass;
    /* A class whose loader cannot be read is being unloaded, or moved. It must not pass for a root. */
    *known = (struct known_class){klass, NULL, true};
    helper_try(learn_loader, known);
    return known;
}

void class_table_open(struct class_table *classes, struct arena *arena)
{
    *classes = (struct class_table){arena, ARENA_ARRAY(arena, klass_ptr, CLASSES_MAX)};
    classes->layouts_by_key = ARENA_ARRAY(arena, struct class_layout *, LAYOUT_BUCKETS);
    classes->family_sizes = ARENA_ARRAY(arena, uint8_t, FAMILY_SLOTS);
    classes->listed = klass_list(classes->list, CLASSES_MAX);
    size_t slot_count = 1;
    while (3 * slot_count < 4 * (classes->listed + LATE_CLASSES))
        slot_count *= 2;
    classes->slots = ARENA_ARRAY(arena, struct known_class, slot_count);
    classes->slot_mask = slot_count - 1;
    for (size_t i = 0; i < classes->listed; i++)
        add(classes, classes->list[i]);
}

struct known_class *class_table_find(struct class_table *classes, klass_ptr klass)
{
    struct known_class *known = slot_for(classes, klass);
    return known->klass ? known : NULL;
}

struct known_class *class_table_admit(struct class_table *classes, klass_ptr klass)
{
    struct known_class *known = class_table_find(classes, klass);
    if (known || klass == object_format.class_base || klass % sizeof klass != 0)
        return known;
    const uintptr_t mirror = klass_mirror(klass);
    return mirror && mirror_class(&object_format, mirror) == klass ? add(classes, klass) : NULL;
}

static void learn_role(struct class_layout *layout)
{
    if (layout->helper < 0) {
        layout->type.role = array_holds_references(layout->helper) ? ROLE_REFERENCE_ARRAY : ROLE_PRIMITIVE_ARRAY;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(roles) && layout->type.role == ROLE_PLAIN; i++) {
        if (!klass_extends(layout->klass, roles[i].ancestor))
            continue;
        layout->type.role = (uint8_t)roles[i].role;
        layout->buffer_kind = roles[i].buffer_kind;
        for (size_t j = 0; j < ROLE_FIELDS_MAX && roles[i].fields[j]; j++)
            layout->role_offsets[j] = klass_field_offset(layout->klass, roles[i].fields[j]);
    }
}

static void learn_collection(struct class_layout *layout)
{
    enum { ANCESTORS_MAX = 32 };
    klass_ptr klass = layout->helper > 0 ? layout->klass : 0;
    for (uint32_t depth = 0; klass && depth < ANCESTORS_MAX; depth++, klass = klass_super(klass)) {
        struct name name;
        name_add_class(name_clear(&name), klass_name(klass));
        if (!layout->type.is_collection)
            collections_classify(&layout->type, name.text);
        if (layout->type.role == ROLE_PLAIN && bounds_learn(&layout->bound, layout->klass, name.text))
            layout->type.role = ROLE_BOUNDED;
    }
}

uint64_t class_family_key(klass_ptr klass)
{
    struct name name;
    name_add_class(name_clear(&name), klass_name(klass));
    name_fold_digits(&name);
    return XXH3_64bits(name.text, name.length);
}

uint64_t class_table_name_key(struct class_table *classes, struct known_class *known)
{
    if (known->name_key)
        return known->name_key;
    struct name name;
    name_add_class(name_clear(&name), klass_name(known->klass));
    const uint64_t own_key = XXH3_64bits(name.text, name.length);
    const uint64_t family_key = class_family_key(known->klass);
    uint8_t *relatives = &classes->family_sizes[family_key % FAMILY_SLOTS];
    if (family_key != own_key && *relatives <= RELATIVES_TOLD_APART)
        ++*relatives;
    return known->name_key = *relatives > RELATIVES_TOLD_APART ? family_key : own_key;
}

struct class_layout *class_table_layout_of(struct class_table *classes, struct known_class *known)
{
    if (known->layout)
        return known->layout;
    const int32_t helper = klass_layout(known->klass);
    const struct raw_text name = klass_name(known->klass);
    uint32_t offsets[REFERENCES_MAX];
    const size_t count =
        helper > 0 ? klass_reference_offsets(known->klass, object_format.reference_bytes, offsets, REFERENCES_MAX) : 0;
    const uint64_t key = hash_pair(class_table_name_key(classes, known) + (uint32_t)helper,
                                   XXH3_64bits(offsets, count * sizeof *offsets));
    size_t at = key % LAYOUT_BUCKETS;
    for (uint32_t probes = 0; probes < 8 && classes->layouts_by_key[at]; probes++, at = (at + 1) % LAYOUT_BUCKETS)
        if (classes->layouts_by_key[at]->type.key == key)
            return known->layout = classes->layouts_by_key[at];

    struct class_layout *layout = ARENA_ARRAY(classes->arena, struct class_layout, 1);
    if (helper == 0 || !layout || !(layout->offsets = ARENA_ARRAY(classes->arena, uint32_t, count + 1)))
        return NULL;
    layout->helper = helper;
    layout->klass = known->klass;
    layout->type.key = key;
    layout->type.strong_count = (uint16_t)count;
    layout->type.is_platform = helper < 0 || raw_text_starts_with(name, "java/") ||
                               raw_text_starts_with(name, "jdk/") || raw_text_starts_with(name, "sun/");
    memcpy(layout->offsets, offsets, count * sizeof *offsets);
    learn_role(layout);
    learn_collection(layout);
    layout->type.is_platform &= layout->type.role != ROLE_STACK_CHUNK; /* its frames are the application's */
    layout->offsets[count] = layout->role_offsets[0];
    layout->next = classes->first;
    classes->first = classes->layouts_by_key[at] = layout;
    return known->layout = layout;
}

struct class_layout *class_table_layout_of_candidate(struct class_table *classes, uintptr_t object)
{
    struct known_class *known = object_forwardee(object) || !object_has_sound_mark(&object_format, object)
                                    ? NULL
                                    : class_table_find(classes, object_class(&object_format, object));
    return known ? class_table_layout_of(classes, known) : NULL;
}
