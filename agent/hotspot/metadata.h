/* Classes, fields and methods, read from HotSpot's metadata with no call into the JVM.
 *
 * Needs HOTSPOT_METADATA. A Klass or Method may be read while it has a frame on the reader's stack; any other may be
 * unloaded at any time, and is read only in the helper process. Nothing here allocates or blocks. */
#ifndef OOMEN_AGENT_HOTSPOT_METADATA_H
#define OOMEN_AGENT_HOTSPOT_METADATA_H

#include "agent/hotspot/vmstructs.h"
#include "proto/names.h"

#include <jni.h>

typedef uintptr_t klass_ptr;
typedef uintptr_t method_ptr;

void metadata_open(struct vm_lookup *lookup, jclass object_class);

/* The class behind a local reference. Its mirror may move, so in the helper process only. */
klass_ptr klass_of_local(jclass local);

/* Takes one number from a compressed stream, such as a line table. */
uint32_t stream_take(uintptr_t *cursor);

struct raw_text klass_name(klass_ptr klass);
klass_ptr klass_super(klass_ptr klass);
bool klass_is_named(klass_ptr klass, const char *name);
bool klass_extends(klass_ptr klass, const char *name);

/* Positive for instances, negative for arrays. objects.h makes sizes of it. */
int32_t klass_layout(klass_ptr klass);

/* The address of its java.lang.Class, or 0. */
uintptr_t klass_mirror(klass_ptr klass);

/* Lists every loaded class, arrays too, and returns how many fitted. */
size_t klass_list(klass_ptr *classes, size_t capacity);

/* Lists the offsets of an instance's strong references, and returns how many fitted. */
size_t klass_reference_offsets(klass_ptr klass, uint32_t reference_bytes, uint32_t *offsets, size_t capacity);

/* Visits the fields that a class itself declares: `for (fields_start(&f, k); fields_next(&f);)`. */
struct fields {
    uint32_t offset_bytes; /* in the instance, or in the mirror if static */
    bool is_static, is_final;
    uintptr_t pool, at;
    uint32_t left, name_index, type_index;
};

void fields_start(struct fields *fields, klass_ptr klass);
bool fields_next(struct fields *fields);
struct raw_text fields_name(const struct fields *fields);
char fields_type_letter(const struct fields *fields);
bool fields_is_reference(const struct fields *fields);

/* The offset of an instance field, inherited or not; 0 if there is none. */
uint32_t klass_field_offset(klass_ptr klass, const char *name);

/* The same, with all that is known of it. False if there is none. */
bool klass_find_field(klass_ptr klass, const char *name, struct fields *field);

bool klass_field_is_final(klass_ptr klass, uint32_t offset_bytes);

/* Adds pkg.DeclaringClass.field. False if the field is one that the JVM injected. */
bool klass_name_field(klass_ptr klass, uint32_t offset_bytes, bool is_static, struct name *name);

/* From JDK 26 an id is only a number, so it is looked up from the method's side. */
bool method_has_id(method_ptr method, jmethodID id);

/* A place among a class's methods, which leads to the new version after a redefinition. All zero if there is none. */
struct method_slot {
    klass_ptr klass;
    uint32_t index;
};

struct method_slot klass_find_method(klass_ptr klass, jmethodID id);

/* 0 if there is none. Any context, for a class that is never unloaded. */
method_ptr method_in_slot(struct method_slot slot);

/* A method of one of the JDK's own classes. On a Java thread, which waits for a helper process. */
struct method_slot method_slot_named(JNIEnv *jni, const char *class_name, const char *name, const char *signature);

struct raw_text method_name(method_ptr method);
klass_ptr method_holder(method_ptr method);
/* Tells a method from one that takes its address after an unload or a redefinition. */
uint64_t method_key(method_ptr method);

bool method_is_native(method_ptr method);
uintptr_t method_bytecodes(method_ptr method);
uint32_t method_bytecode_count(method_ptr method);

/* -1 if unknown. */
int32_t method_line(method_ptr method, int32_t bci);

/* Adds pkg.Class.method:line. */
void method_name_frame(method_ptr method, int32_t bci, struct name *name);

#endif
