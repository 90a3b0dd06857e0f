#include "agent/heap/class_layouts.h"

#include "agent/os/helper_process.h"

#include <string.h>
#include <xxhash.h>

enum {
    CLASSES_MAX = 1 << 20,
    LATE_CLASSES = 2048,
    REFERENCES_MAX = 4096,
    KIND_BUCKETS = 4096,
    FAMILY_SLOTS = 1 << 15,
    RELATIVES_TOLD_APART = 32
};

static const struct {
    const char *ancestor;
    enum role role;
    const char *fields[ROLE_FIELDS_MAX];
} roles[] = {
    {"java/lang/Class", ROLE_MIRROR},
    {"jdk/internal/vm/StackChunk", ROLE_STACK_CHUNK, {"size", "sp"}},
    {"java/lang/ClassLoader", ROLE_LOADER, {"classes"}},
    {"java/nio/DirectByteBuffer", ROLE_DIRECT_BUFFER, {"capacity", "att", "fd", "cleaner"}},
    {"java/lang/ThreadLocal", ROLE_THREAD_LOCAL},
    {"java/lang/ref/SoftReference", ROLE_SOFT, {"referent"}},
    {"java/lang/ref/WeakReference", ROLE_WEAK, {"referent"}},
    {"java/lang/ref/PhantomReference", ROLE_PHANTOM, {"referent"}},
    {"java/lang/ref/FinalReference", ROLE_FINAL, {"referent", "next"}},
};

static struct known_class *slot_for(const struct kinds *kinds, klass_ptr klass)
{
    size_t at = (klass * 0x9e3779b97f4a7c15ULL) >> 40U & kinds->slot_mask;
    while (kinds->slots[at].klass && kinds->slots[at].klass != klass)
        at = (at + 1) & kinds->slot_mask;
    return &kinds->slots[at];
}

static void learn_loader(void *argument)
{
    struct known_class *known = argument;
    const uintptr_t loader = klass_loader(known->klass);
    const struct raw_text name = loader ? klass_name(object_class(&object_format, loader)) : raw_text_of("");
    known->can_unload = loader && !raw_text_starts_with(name, "jdk/internal/loader/ClassLoaders$") &&
                        !raw_text_starts_with(name, "sun/misc/Launcher$");
}

static struct known_class *add(struct kinds *kinds, klass_ptr klass)
{
    struct known_class *known = slot_for(kinds, klass);
    if (!known->klass && 4 * kinds->count >= 3 * kinds->slot_mask)
        return NULL;
    kinds->count += !known->klass;
    /* A class whose loader cannot be read is being unloaded, or moved. It must not pass for a root. */
    *known = (struct known_class){klass, NULL, true};
    helper_try(learn_loader, known);
    return known;
}

void kinds_open(struct kinds *kinds, struct arena *arena)
{
    *kinds = (struct kinds){arena, ARENA_ARRAY(arena, klass_ptr, CLASSES_MAX)};
    kinds->kinds_by_key = ARENA_ARRAY(arena, struct kind *, KIND_BUCKETS);
    kinds->family_sizes = ARENA_ARRAY(arena, uint8_t, FAMILY_SLOTS);
    kinds->listed = klass_list(kinds->list, CLASSES_MAX);
    size_t slot_count = 1;
    while (3 * slot_count < 4 * (kinds->listed + LATE_CLASSES))
        slot_count *= 2;
    kinds->slots = ARENA_ARRAY(arena, struct known_class, slot_count);
    kinds->slot_mask = slot_count - 1;
    for (size_t i = 0; i < kinds->listed; i++)
        add(kinds, kinds->list[i]);
}

struct known_class *kinds_find(struct kinds *kinds, klass_ptr klass)
{
    struct known_class *known = slot_for(kinds, klass);
    return known->klass ? known : NULL;
}

struct known_class *kinds_admit(struct kinds *kinds, klass_ptr klass)
{
    struct known_class *known = kinds_find(kinds, klass);
    if (known || klass == object_format.class_base || klass % sizeof klass != 0)
        return known;
    const uintptr_t mirror = klass_mirror(klass);
    return mirror && mirror_class(&object_format, mirror) == klass ? add(kinds, klass) : NULL;
}

static void learn_role(struct kind *kind)
{
    if (kind->layout < 0) {
        kind->role = array_holds_references(kind->layout) ? ROLE_REFERENCE_ARRAY : ROLE_PRIMITIVE_ARRAY;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(roles) && kind->role == ROLE_PLAIN; i++) {
        if (!klass_extends(kind->klass, roles[i].ancestor))
            continue;
        kind->role = (uint8_t)roles[i].role;
        for (size_t j = 0; j < ROLE_FIELDS_MAX && roles[i].fields[j]; j++)
            kind->role_offsets[j] = klass_field_offset(kind->klass, roles[i].fields[j]);
    }
}

uint64_t kinds_name_key(struct kinds *kinds, struct known_class *known)
{
    if (known->name_key)
        return known->name_key;
    struct name name;
    name_add_class(name_clear(&name), klass_name(known->klass));
    const uint64_t own_key = XXH3_64bits(name.text, name.length);
    name_fold_digits(&name);
    const uint64_t family_key = XXH3_64bits(name.text, name.length);
    uint8_t *relatives = &kinds->family_sizes[family_key % FAMILY_SLOTS];
    if (family_key != own_key && *relatives <= RELATIVES_TOLD_APART)
        ++*relatives;
    return known->name_key = *relatives > RELATIVES_TOLD_APART ? family_key : own_key;
}

struct kind *kinds_kind_of(struct kinds *kinds, struct known_class *known)
{
    if (known->kind)
        return known->kind;
    const int32_t layout = klass_layout(known->klass);
    const struct raw_text name = klass_name(known->klass);
    uint32_t offsets[REFERENCES_MAX];
    const size_t count =
        layout > 0 ? klass_reference_offsets(known->klass, object_format.reference_bytes, offsets, REFERENCES_MAX) : 0;
    const uint64_t key =
        hash_pair(kinds_name_key(kinds, known) + (uint32_t)layout, XXH3_64bits(offsets, count * sizeof *offsets));
    size_t at = key % KIND_BUCKETS;
    for (uint32_t probes = 0; probes < 8 && kinds->kinds_by_key[at]; probes++, at = (at + 1) % KIND_BUCKETS)
        if (kinds->kinds_by_key[at]->key == key)
            return known->kind = kinds->kinds_by_key[at];

    struct kind *kind = ARENA_ARRAY(kinds->arena, struct kind, 1);
    if (layout == 0 || !kind || !(kind->offsets = ARENA_ARRAY(kinds->arena, uint32_t, count + 1)))
        return NULL;
    kind->layout = layout;
    kind->klass = known->klass;
    kind->key = key;
    kind->strong_count = (uint16_t)count;
    kind->is_platform = layout < 0 || raw_text_starts_with(name, "java/") || raw_text_starts_with(name, "jdk/") ||
                        raw_text_starts_with(name, "sun/");
    memcpy(kind->offsets, offsets, count * sizeof *offsets);
    learn_role(kind);
    kind->is_platform &= kind->role != ROLE_STACK_CHUNK; /* its frames are the application's */
    kind->offsets[count] = kind->role_offsets[0];
    kind->next = kinds->first;
    kinds->first = kinds->kinds_by_key[at] = kind;
    return known->kind = kind;
}

struct kind *kinds_of_candidate(struct kinds *kinds, uintptr_t object)
{
    struct known_class *known =
        object_forwardee(object) ? NULL : kinds_find(kinds, object_class(&object_format, object));
    return known ? kinds_kind_of(kinds, known) : NULL;
}
