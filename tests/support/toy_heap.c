#include "tests/support/toy_heap.h"

#include "graph/collections.h"
#include "graph/traversal_loop.h"
#include "tests/support/harness.h"

#include <stdarg.h>
#include <stdlib.h>

enum { OBJECTS_MAX = 1 << 20, ROOTS_MAX = 64, FIRST_ID = 4096 };

static struct toy_object {
    const struct toy_class *of;
    uint64_t size_bytes;
    uint32_t length;
    object_id *targets;
} objects[OBJECTS_MAX];
static size_t object_count;

static struct {
    struct root root;
    object_id object;
} roots[ROOTS_MAX];
static size_t root_count;

static const struct heap_source TOY_SOURCE;

const struct toy_class *toy_class(const char *name, ...)
{
    static uint64_t keys;
    struct toy_class *made = calloc(1, sizeof *made);
    const bool is_array = strstr(name, "[]") != NULL;
    made->name = name;
    made->type.key = ++keys;
    made->type.role = !is_array                     ? ROLE_PLAIN
                      : strcmp(name, "byte[]") == 0 ? ROLE_PRIMITIVE_ARRAY
                                                    : ROLE_REFERENCE_ARRAY;
    collections_classify(&made->type, name);
    made->type.is_platform = is_array || strncmp(name, "java.", strlen("java.")) == 0;
    va_list fields;
    va_start(fields, name);
    for (const char *field; (field = va_arg(fields, const char *));)
        made->fields[made->type.strong_count++] = format("%s.%s", name, field);
    va_end(fields);
    return made;
}

static struct toy_object *at(object_id object)
{
    return &objects[(object - FIRST_ID) / 8];
}

object_id toy_new(const struct toy_class *of, uint64_t size_bytes, uint32_t length)
{
    ck_assert_uint_lt(object_count, OBJECTS_MAX);
    length = class_is_array(&of->type) ? length : of->type.strong_count;
    objects[object_count] = (struct toy_object){of, size_bytes, length, calloc(length + 1, sizeof(object_id))};
    return FIRST_ID + 8 * object_count++;
}

void toy_set(object_id object, uint32_t index, object_id target)
{
    at(object)->targets[index] = target;
}

void toy_root(Oomen__RootKind kind, const char *name, object_id object)
{
    roots[root_count].root = (struct root){.kind = kind, .thread_name = name};
    roots[root_count++].object = object;
}

static object_id moved_to(const struct traversal *t, object_id object)
{
    (void)t, (void)object;
    return 0;
}

static class_id class_of(const struct traversal *t, object_id object)
{
    (void)t;
    return (class_id)at(object)->of;
}

static struct object_size size_of(struct traversal *t, const struct heap_class *type, object_id object)
{
    (void)t, (void)type;
    return (struct object_size){at(object)->size_bytes};
}

static object_id target(const struct traversal *t, const struct heap_class *type, object_id object, uint32_t index)
{
    (void)t, (void)type;
    return at(object)->targets[index];
}

static uint32_t length(const struct traversal *t, object_id array)
{
    (void)t;
    return at(array)->length;
}

static bool never(const struct traversal *t)
{
    (void)t;
    return false;
}

static void loop(void *traversal)
{
    traversal_loop(traversal, &TOY_SOURCE);
}

static const struct heap_class *admit(struct traversal *t, class_id klass, object_id *mirror)
{
    (void)t;
    *mirror = 0;
    return (const struct heap_class *)klass;
}

static const struct heap_class *class_of_candidate(struct traversal *t, object_id candidate)
{
    return (const struct heap_class *)class_of(t, candidate);
}

static void traverse(struct traversal *t, bool with_stacks)
{
    for (int is_local = 0; is_local <= with_stacks; is_local++) {
        const uint64_t before_bytes = t->totals.bytes;
        for (size_t i = 0; i < root_count; i++)
            if ((roots[i].root.kind == OOMEN__ROOT_KIND__ROOT_LOCAL) == is_local)
                traversal_add(t, roots[i].object,
                              tree_root_edge(&t->tree, (uintptr_t)roots[i].root.thread_name, &roots[i].root));
        traversal_drain(t);
        t->stack_bytes = is_local ? t->totals.bytes - before_bytes : t->stack_bytes;
    }
}

static void check(struct traversal *t)
{
    (void)t;
}

static bool attempt(heap_step *step, void *argument)
{
    step(argument);
    return true;
}

static uint64_t now_us(void)
{
    return 0;
}

static void *take(struct traversal *t, size_t size_bytes)
{
    (void)t;
    return calloc(1, size_bytes + 1);
}

static void zero_pages(void *pages, size_t size_bytes)
{
    memset(pages, 0, size_bytes);
}

static bool is_final(const struct heap_class *type, uint32_t index)
{
    return strstr(((const struct toy_class *)type)->fields[index], "FINAL") != NULL;
}

static char *class_name(struct traversal *t, const struct heap_class *type)
{
    (void)t;
    return (char *)((const struct toy_class *)type)->name;
}

static char *field_name(struct traversal *t, const struct heap_class *type, uint32_t index)
{
    (void)t;
    return (char *)((const struct toy_class *)type)->fields[index];
}

static char *root_name(struct traversal *t, const struct root *root)
{
    (void)t;
    return (char *)root->thread_name;
}

static void scan_special(struct traversal *t, struct node *node, object_id object)
{
    (void)t, (void)node, (void)object;
    test_fail("a toy heap has no special objects");
}

static const struct heap_source TOY_SOURCE = {
    .scan_special = scan_special,
    .moved_to = moved_to,
    .class_of = class_of,
    .size_of = size_of,
    .field = target,
    .length = length,
    .element = target,
    .is_changing = never,
    .loop = loop,
    .admit = admit,
    .class_of_candidate = class_of_candidate,
    .traverse = traverse,
    .check = check,
    .may_have_moved = never,
    .attempt = attempt,
    .now_us = now_us,
    .take = take,
    .zero_pages = zero_pages,
    .is_final = is_final,
    .class_name = class_name,
    .field_name = field_name,
    .root_name = root_name,
};

struct traversal *toy_walk(uint32_t node_limit)
{
    struct traversal *t = calloc(1, sizeof *t);
    t->deadline_us = UINT64_MAX;
    traversal_open(t, &TOY_SOURCE, (struct heap_extent){FIRST_ID, FIRST_ID + 8 * object_count, 64 << 20}, node_limit,
                   64);
    traverse(t, true);
    ck_assert_ptr_null(t->spoiled);
    return t;
}
