/* The tables in which libjvm describes its own layout.
 *
 * A query lists alternatives, as in "Klass::_vtable_len|InstanceKlass::_vtable_len", because names move between JDKs.
 * Look-ups are linear and belong at start-up. */
#ifndef OOMEN_AGENT_HOTSPOT_VMSTRUCTS_H
#define OOMEN_AGENT_HOTSPOT_VMSTRUCTS_H

#include "agent/os/numbers.h"

#include "agent/os/peek.h"
#include <stdbool.h>
#include <stddef.h>

#define VM_ABSENT UINTPTR_MAX

/* Remembers the first query that found nothing, so that a series of them needs one check. */
struct vm_lookup {
    const char *missing;
};

/* Opens the library that holds the address. False if it has no such tables. */
bool vm_open(const void *address_in_libjvm);

/* After this, no flag is found. */
void vm_close(void);

const char *vm_library_path(void);
uintptr_t vm_library_base(void);
bool vm_library_holds(uintptr_t address);

/* A field's offset, or a static field's address; VM_ABSENT if there is none. A NULL lookup makes it optional. */
uintptr_t vm_field(struct vm_lookup *lookup, const char *query);
uintptr_t vm_size(struct vm_lookup *lookup, const char *query);
uintptr_t vm_constant(struct vm_lookup *lookup, const char *query);

/* The address of an object's field that some JDKs have made static; VM_ABSENT if there is none. */
uintptr_t vm_member(struct vm_lookup *lookup, const char *query, uintptr_t object);

/* True if there is such a field, and the name of its type begins so. */
bool vm_field_has_type(const char *query, const char *type);

/* The value of a static field, or 0 if there is none. */
uintptr_t vm_static_word(struct vm_lookup *lookup, const char *query);
uint32_t vm_static_u32(struct vm_lookup *lookup, const char *query);

/* A flag's value: false or UNKNOWN where this JVM has no such flag. The caller knows its type. */
bool vm_flag_exists(const char *name);
bool vm_flag_is_on(const char *name);
uint64_t vm_flag_u64(const char *name);
uint64_t vm_flag_u32(const char *name);
const char *vm_flag_text(const char *name); /* "" if there is none */

/* From JDK 27 there is no flag, as class pointers are always compressed. */
static inline bool vm_has_class_space(void)
{
    return !vm_flag_exists("UseCompressedClassPointers") || vm_flag_is_on("UseCompressedClassPointers");
}

#endif
