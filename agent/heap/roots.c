#include "agent/heap/roots.h"

#include "agent/heap/special_objects.h"
#include "agent/hotspot/frames.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/os/helper_process.h"

#include "agent/os/task.h"
#include <xxhash.h>

enum {
    THREADS_MAX = 1 << 16,
    STACK_ROOTS_MAX = 1 << 20,
    THREAD_LOCALS_MAX = 4096,
    THREAD_STOP_MS = 20,
    RECENT_ROOTS = 1024,
    THREADS_SEARCHED = 64, /* either side of a thread's place in the list, for its entry from before the pause */
};

/* A ThreadLocal that a static field holds. */
struct thread_local_field {
    uintptr_t object;
    klass_ptr klass;
    uint32_t offset_bytes;
};

/* One step that may fault without spoiling the rest. */
struct step {
    struct roots *roots;
    struct traversal *traversal;
    size_t index;
};

void roots_open(struct roots *roots, struct arena *arena, jobject a_global)
{
    *roots = (struct roots){arena,
                            a_global,
                            ARENA_ARRAY(arena, thread_ptr, THREADS_MAX),
                            ARENA_ARRAY(arena, struct root_thread, THREADS_MAX),
                            ARENA_ARRAY(arena, struct stack_root, STACK_ROOTS_MAX),
                            .recent_roots = ARENA_ARRAY(arena, uint32_t, RECENT_ROOTS),
                            .thread_locals = ARENA_ARRAY(arena, struct thread_local_field, THREAD_LOCALS_MAX)};
}

static void for_each(struct roots *roots, struct traversal *traversal, size_t count, helper_fn *function)
{
    for (struct step step = {roots, traversal, 0}; step.index < count; step.index++)
        helper_try(function, &step);
}

static void await_thread(void *argument)
{
    const struct step *step = argument;
    for (const uint64_t deadline_us = clock_us() + MS_US(THREAD_STOP_MS);
         thread_runs_java(step->roots->thread_list[step->index]) && clock_us() < deadline_us;)
        task_yield();
}

void roots_await_stopped_threads(struct roots *roots)
{
    const uint64_t deadline_us = clock_us() + MS_US(THREAD_STOP_MS);
    const size_t count = threads_list(roots->thread_list, THREADS_MAX);
    for (struct step step = {roots, NULL, 0}; step.index < count && clock_us() < deadline_us; step.index++)
        helper_try(await_thread, &step);
}

/* Frames are read from the youngest, so a repeated object ends up with the oldest frame that has it. */
static void keep_root(struct roots *roots, struct stack_root root)
{
    uint32_t *recent = &roots->recent_roots[hash_pair(root.candidate, 0) % RECENT_ROOTS];
    struct stack_root *same = &roots->stack_roots[*recent];
    if (*recent < roots->stack_root_count && same->candidate == root.candidate && same->thread == root.thread) {
        same->method = root.method ? root.method : same->method;
    } else if (roots->stack_root_count < STACK_ROOTS_MAX) {
        *recent = (uint32_t)roots->stack_root_count;
        roots->stack_roots[roots->stack_root_count++] = root;
    }
}

/* A candidate must lie below its space's top while nothing moves: above it are stale copies of moved objects. */
static void read_range(struct roots *roots, uintptr_t low, uintptr_t high, struct stack_root root)
{
    for (uintptr_t at = low; at < high; at += sizeof at) {
        uintptr_t guesses[GUESSES_MAX];
        const size_t count = reference_guesses(peek_word(at), guesses);
        for (size_t i = 0; i < count; i++) {
            root.candidate = guesses[i];
            if (root.candidate < spaces_span_at(root.candidate).top)
                keep_root(roots, root);
        }
    }
}

static uint64_t place_of(thread_ptr thread)
{
    struct registers last;
    return thread_last_frame(thread, &last)
               ? hash_pair(hash_pair(last.sp, last.fp), thread_allocated_bytes(thread)) | 1U
               : 0;
}

/* Adds the thread, or confirms the entry that it has from before the pause. The JVM's list keeps its order. */
static void read_stack(void *argument)
{
    const struct step *step = argument;
    struct roots *roots = step->roots;
    const thread_ptr thread = roots->thread_list[step->index];
    const uint64_t place = place_of(thread);
    const size_t near = step->index > THREADS_SEARCHED ? step->index - THREADS_SEARCHED : 0;
    for (size_t i = near; place && i < least(step->index + THREADS_SEARCHED, roots->thread_count); i++) {
        struct root_thread *known = &roots->threads[i];
        if (known->is_stale && known->thread == thread && known->place == place) {
            known->is_stale = false;
            return;
        }
    }
    struct stack_root root = {.thread = (uint32_t)roots->thread_count};
    struct root_thread *added = &roots->threads[roots->thread_count++];
    *added = (struct root_thread){thread, .place = place};
    struct frame_cursor cursor;
    frames_start(&cursor, thread);
    uintptr_t low = cursor.next.sp;
    for (struct machine_frame frame; hotspot_has(HOTSPOT_FRAMES) && frames_next(&cursor, &frame);
         low = cursor.next.sp) {
        root.method = frame_method(&frame);
        if (root.method)
            added->oldest[added->frame_count++ % OLDEST_FRAMES] = root.method;
        read_range(roots, low, least(cursor.next.sp, cursor.bounds.high), root);
    }
    root.method = 0;
    if (!cursor.reached_bottom && low >= cursor.bounds.low)
        read_range(roots, low, cursor.bounds.high, root);
}

static void read_listed_stacks(void *argument)
{
    struct roots *roots = argument;
    for_each(roots, NULL, threads_list(roots->thread_list, THREADS_MAX / 2), read_stack);
}

void roots_read_waiting_stacks(struct roots *roots)
{
    helper_try(read_listed_stacks, roots);
    for (size_t i = 0; i < roots->thread_count; i++)
        roots->threads[i].is_stale = true;
}

void roots_read_stacks(struct roots *roots, bool have_objects_moved)
{
    if (have_objects_moved)
        roots->thread_count = roots->stack_root_count = 0;
    read_listed_stacks(roots);
}

static void note_thread_locals(struct roots *roots, struct class_table *classes, klass_ptr klass, uintptr_t mirror)
{
    struct fields field;
    for (fields_start(&field, klass); fields_next(&field);) {
        const uintptr_t value = field.is_static && fields_type_letter(&field) == 'L'
                                    ? reference_at(&object_format, mirror + field.offset_bytes)
                                    : 0;
        const struct class_layout *layout = value ? class_table_layout_of_candidate(classes, value) : NULL;
        if (layout && layout->type.role == ROLE_THREAD_LOCAL && roots->thread_local_count < THREAD_LOCALS_MAX)
            roots->thread_locals[roots->thread_local_count++] =
                (struct thread_local_field){value, klass, field.offset_bytes};
    }
}

static void add_statics(void *argument)
{
    const struct step *step = argument;
    struct class_table *classes = &live_heap_of(step->traversal)->classes;
    const klass_ptr klass = classes->list[step->index];
    const uintptr_t mirror = klass_mirror(klass);
    if (!mirror)
        return;
    if (!class_table_find(classes, klass)->can_unload)
        special_objects_add_statics(live_heap_of(step->traversal), klass, mirror, NULL);
    note_thread_locals(step->roots, classes, klass, mirror);
}

static void add_thread_local_values(const struct step *step, uintptr_t map)
{
    const uintptr_t table = map ? object_follow(map, "table") : 0;
    const uintptr_t first = table ? table + array_header_bytes(klass_layout(object_class(&object_format, table))) : 0;
    uint32_t key_offset = 0;
    uint32_t value_offset = 0;
    for (uint32_t i = 0; table && i < array_length(&object_format, table); i++) {
        const uintptr_t entry = reference_at(&object_format, first + (uintptr_t)i * object_format.reference_bytes);
        if (!entry)
            continue;
        if (!key_offset) {
            key_offset = klass_field_offset(object_class(&object_format, entry), "referent");
            value_offset = klass_field_offset(object_class(&object_format, entry), "value");
        }
        const uintptr_t key = reference_at(&object_format, entry + key_offset);
        for (size_t j = 0; j < step->roots->thread_local_count; j++) {
            const struct thread_local_field *field = &step->roots->thread_locals[j];
            if (field->object != key)
                continue;
            const struct root root = {OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL, field->offset_bytes, field->klass};
            traversal_add(step->traversal, reference_at(&object_format, entry + value_offset),
                          tree_root_edge(&step->traversal->tree,
                                         hash_pair(class_family_key(field->klass), ~(uint64_t)field->offset_bytes),
                                         &root));
        }
    }
}

static void add_thread(void *argument)
{
    const struct step *step = argument;
    struct root_thread *thread = &step->roots->threads[step->index];
    const uintptr_t object = thread->is_stale ? 0 : thread_object(thread->thread);
    if (!object || !class_table_layout_of_candidate(&live_heap_of(step->traversal)->classes, object))
        return;
    if (!thread->name) {
        struct name name;
        object_name_thread(object, name_clear(&name));
        thread->name = arena_copy_text(step->roots->arena, name.text);
        name_fold_digits(&name);
        thread->name_key = XXH3_64bits(name.text, name.length);
    }
    const struct root root = {OOMEN__ROOT_KIND__ROOT_THREAD, .thread_name = thread->name};
    traversal_add(step->traversal, object, tree_root_edge(&step->traversal->tree, thread->name_key, &root));
    add_thread_local_values(step, object_follow(object, "threadLocals"));
    add_thread_local_values(step, object_follow(object, "inheritableThreadLocals"));
}

static void add_global(void *argument, uintptr_t object)
{
    struct traversal *traversal = argument;
    if (object)
        traversal_add_candidate(
            traversal, object,
            tree_root_edge(&traversal->tree, OOMEN__ROOT_KIND__ROOT_JNI, &(struct root){OOMEN__ROOT_KIND__ROOT_JNI}));
}

static void add_globals(void *argument)
{
    const struct step *step = argument;
    handles_visit_globals(step->roots->a_global, add_global, step->traversal);
}

static bool is_link_of_chain(const struct class_layout *layout, uintptr_t object)
{
    for (uint32_t i = 0; i < layout->type.strong_count; i++) {
        const uintptr_t target = reference_at(&object_format, object + layout->offsets[i]);
        if (target && object_class(&object_format, target) == object_class(&object_format, object))
            return true;
    }
    return false;
}

/* A pool's thread that is parked with only the JDK's frames has no work. */
static bool is_idle(const struct root_thread *thread)
{
    if (thread->frame_count == 0 || thread->frame_count > OLDEST_FRAMES ||
        !raw_text_equals(method_name(thread->oldest[0]), raw_text_of("park")))
        return false;
    for (uint32_t i = 1; i < thread->frame_count; i++)
        if (!raw_text_starts_with(klass_name(method_holder(thread->oldest[i])), "java/"))
            return false;
    return true;
}

/* The main or run method of a thread lasts as long as the thread. Whatever it calls is a piece of work. */
static Oomen__Tenure tenure_of(const struct root_thread *thread, method_ptr method)
{
    for (uint32_t age = 1; age <= least(thread->frame_count, OLDEST_FRAMES); age++) {
        const method_ptr older = thread->oldest[(thread->frame_count - age) % OLDEST_FRAMES];
        if (!tenure_only_starts_thread(method_name(older)))
            break;
        if (older == method)
            return OOMEN__TENURE__TENURE_THREAD;
    }
    return is_idle(thread) ? OOMEN__TENURE__TENURE_THREAD : OOMEN__TENURE__TENURE_WORK;
}

/* A frame that holds a collection often holds one of its links or its array too. Those wait for the second round. */
static void add_stack_root(const struct step *step, bool takes_parts)
{
    const struct stack_root *found = &step->roots->stack_roots[step->roots->stack_root_count - 1 - step->index];
    struct traversal *traversal = step->traversal;
    const struct root_thread *thread = &step->roots->threads[found->thread];
    if (thread->is_stale)
        return;
    const uintptr_t moved_to = object_forwardee(found->candidate);
    const uintptr_t object = moved_to && moved_to < spaces_span_at(moved_to).top ? moved_to : found->candidate;
    const struct class_layout *layout =
        traversal_has_marked(traversal, object)
            ? NULL
            : class_table_layout_of_candidate(&live_heap_of(traversal)->classes, object);
    if (!layout || (!takes_parts && (layout->helper < 0 || is_link_of_chain(layout, object))))
        return;
    const struct root root = {OOMEN__ROOT_KIND__ROOT_LOCAL, 0, found->method, thread->name,
                              .tenure = tenure_of(thread, found->method)};
    traversal_add_candidate(traversal, object,
                            tree_root_edge(&traversal->tree, hash_pair(found->method, thread->name_key), &root));
    traversal_drain(traversal);
}

static void add_stack_owner(void *step)
{
    add_stack_root(step, false);
}

static void add_stack_rest(void *step)
{
    add_stack_root(step, true);
}

static void add_class(void *argument)
{
    const struct step *step = argument;
    struct traversal *traversal = step->traversal;
    const klass_ptr klass = live_heap_of(traversal)->classes.list[step->index];
    const uintptr_t loader = klass_loader(klass);
    if (class_table_find(&live_heap_of(traversal)->classes, klass)->can_unload)
        return;
    const struct root root = {OOMEN__ROOT_KIND__ROOT_CLASS, 0, loader ? object_class(&object_format, loader) : 0};
    traversal_add(traversal, klass_mirror(klass),
                  tree_root_edge(&traversal->tree, hash_pair(root.declarer, OOMEN__ROOT_KIND__ROOT_CLASS), &root));
}

void roots_traverse(struct roots *roots, struct live_heap *heap, bool with_stacks)
{
    struct traversal *traversal = &heap->traversal;
    roots->thread_local_count = 0;
    for_each(roots, traversal, live_heap_of(traversal)->classes.listed, add_statics);
    for_each(roots, traversal, roots->thread_count, add_thread);
    traversal_drain(traversal);
    for_each(roots, traversal, 1, add_globals);
    traversal_drain(traversal);
    if (with_stacks) {
        const uint64_t before_bytes = traversal->totals.bytes;
        for_each(roots, traversal, roots->stack_root_count, add_stack_owner);
        for_each(roots, traversal, roots->stack_root_count, add_stack_rest);
        traversal->stack_bytes = traversal->totals.bytes - before_bytes;
    }
    for_each(roots, traversal, live_heap_of(traversal)->classes.listed, add_class);
    traversal_drain(traversal);
    traversal_drain_list(traversal, &traversal->backlog);
}

static void name_thread(const struct root *root, struct name *name)
{
    struct name thread;
    name_add(name_clear(&thread), root->thread_name ? root->thread_name : "unknown");
    if (root->has_many_threads)
        name_fold_digits(&thread);
    name_add(name, thread.text);
}

void roots_name(const struct root *root, struct name *name)
{
    switch (root->kind) {
    case OOMEN__ROOT_KIND__ROOT_STATIC:
    case OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL:
        name_add(name, root->kind == OOMEN__ROOT_KIND__ROOT_STATIC ? "static " : "thread-local ");
        klass_name_field(root->declarer, root->field, true, name);
        break;
    case OOMEN__ROOT_KIND__ROOT_THREAD:
        name_add(name, "thread ");
        name_thread(root, name);
        break;
    case OOMEN__ROOT_KIND__ROOT_LOCAL:
        name_add(name, root->declarer ? "local in " : "local");
        if (root->declarer)
            method_name_frame(root->declarer, -1, name);
        name_add(name, " on thread ");
        name_thread(root, name);
        break;
    case OOMEN__ROOT_KIND__ROOT_CLASS:
        name_add(name, "class loader ");
        name_add_class(name, root->declarer ? klass_name(root->declarer) : raw_text_of("<boot>"));
        break;
    default:
        name_add(name, "JNI global");
    }
}
