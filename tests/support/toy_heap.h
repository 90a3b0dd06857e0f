/* A made-up heap as a source for graph/, with no JVM. There is one for each test. */
#ifndef OOMEN_TESTS_SUPPORT_TOY_HEAP_H
#define OOMEN_TESTS_SUPPORT_TOY_HEAP_H

#include "graph/traversal.h"

enum { TOY_FIELDS_MAX = 12 };

struct toy_class {
    struct heap_class type;
    const char *name;
    const char *fields[TOY_FIELDS_MAX]; /* as steps of a path, such as a.B.f */
};

/* The fields end with NULL. A name that ends in [] is an array of references, except for byte[]. */
const struct toy_class *toy_class(const char *name, ...);

/* `length` is an array's; an instance has its class's fields. */
object_id toy_new(const struct toy_class *of, uint64_t size_bytes, uint32_t length);
void toy_set(object_id object, uint32_t index, object_id target);

void toy_root(Oomen__RootKind kind, const char *name, object_id object);

/* Makes the strong pass, with a tree of that many nodes. */
struct traversal *toy_walk(uint32_t node_limit);

#endif
