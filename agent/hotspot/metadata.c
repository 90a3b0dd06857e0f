#include "agent/hotspot/metadata.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/zgc.h"
#include "agent/os/helper_process.h"

#include <string.h>
#include <xxhash.h>

enum {
    ACCESS_STATIC = 0x8,
    ACCESS_FINAL = 0x10,
    ACCESS_NATIVE = 0x100,
    HAS_LINE_TABLE = 1,
    ARRAY_DATA = 4, /* of a metadata array of bytes or shorts */
    POINTER_ARRAY_DATA = 8,
    FIND_ATTEMPTS = 4,
    HIERARCHY_DEPTH_MAX = 1000,
};

static struct {
    klass_ptr object;
    uintptr_t symbol_length, symbol_body, pool_bytes, pool_holder;
    uintptr_t name, super, subclass, sibling, layout, mirror, array_class, higher_dimension;
    uintptr_t instance_class_bytes, vtable_words, itable_words, map_count;
    uintptr_t pool, field_array, field_count, field_stream;
    uintptr_t const_method, access, const_bytes, const_pool, const_name, const_code_size, const_flags;
    uintptr_t mirror_class, methods, method_ids, const_number;
    uint32_t field_flags_with_value;
    bool mirror_is_indirect;
} at;

void metadata_open(struct vm_lookup *lookup, jclass object_class)
{
    at.symbol_length = vm_field(lookup, "Symbol::_length");
    at.symbol_body = vm_field(lookup, "Symbol::_body");
    at.pool_bytes = vm_size(lookup, "ConstantPool");
    at.pool_holder = vm_field(lookup, "ConstantPool::_pool_holder");
    at.name = vm_field(lookup, "Klass::_name");
    at.super = vm_field(lookup, "Klass::_super");
    at.subclass = vm_field(lookup, "Klass::_subklass");
    at.sibling = vm_field(lookup, "Klass::_next_sibling");
    at.layout = vm_field(lookup, "Klass::_layout_helper");
    at.mirror = vm_field(lookup, "Klass::_java_mirror");
    at.array_class = vm_field(lookup, "InstanceKlass::_array_klasses");
    at.higher_dimension = vm_field(lookup, "ArrayKlass::_higher_dimension");
    at.instance_class_bytes = vm_size(lookup, "InstanceKlass");
    at.vtable_words = vm_field(lookup, "Klass::_vtable_len|InstanceKlass::_vtable_len");
    at.itable_words = vm_field(lookup, "InstanceKlass::_itable_len");
    at.map_count = vm_field(lookup, "InstanceKlass::_nonstatic_oop_map_size");
    at.pool = vm_field(lookup, "InstanceKlass::_constants");
    at.field_stream = vm_field(NULL, "InstanceKlass::_fieldinfo_stream");
    if (at.field_stream == VM_ABSENT) {
        at.field_array = vm_field(lookup, "InstanceKlass::_fields");
        at.field_count = vm_field(lookup, "InstanceKlass::_java_fields_count");
    } else {
        at.field_flags_with_value = 1U << vm_constant(lookup, "FieldInfo::FieldFlags::_ff_initialized") % 32 |
                                    1U << vm_constant(lookup, "FieldInfo::FieldFlags::_ff_generic") % 32 |
                                    1U << vm_constant(lookup, "FieldInfo::FieldFlags::_ff_contended") % 32;
    }
    at.const_method = vm_field(lookup, "Method::_constMethod");
    at.access = vm_field(lookup, "Method::_access_flags");
    at.const_bytes = vm_size(lookup, "ConstMethod");
    at.const_pool = vm_field(lookup, "ConstMethod::_constants");
    at.const_name = vm_field(lookup, "ConstMethod::_name_index");
    at.const_code_size = vm_field(lookup, "ConstMethod::_code_size");
    at.const_flags = vm_field(lookup, "ConstMethod::_flags|ConstMethod::_flags._flags");
    at.mirror_is_indirect = vm_field_has_type("Klass::_java_mirror", "OopHandle");
    at.mirror_class = vm_static_u32(lookup, "java_lang_Class::_klass_offset");
    at.methods = vm_field(lookup, "InstanceKlass::_methods");
    at.method_ids = vm_field(lookup, "InstanceKlass::_methods_jmethod_ids");
    at.const_number = vm_field(lookup, "ConstMethod::_method_idnum");
    if (!lookup->missing)
        at.object = klass_of_local(object_class);
}

klass_ptr klass_of_local(jclass local)
{
    return peek_word(peek_word((uintptr_t)local) + at.mirror_class);
}

/* Up to five bytes, each worth 64 times the one before; a byte below 192 is the last. */
uint32_t stream_take(uintptr_t *cursor)
{
    uint32_t value = 0;
    for (uint32_t shift = 0; shift <= 24; shift += 6) {
        const uint32_t byte = peek_u8((*cursor)++);
        value += (byte - jdk.stream_excess) << shift;
        if (byte < 192)
            break;
    }
    return value;
}

static int32_t stream_take_signed(uintptr_t *cursor)
{
    const uint32_t zigzag = stream_take(cursor);
    return (int32_t)(zigzag >> 1U ^ -(zigzag & 1U));
}

static struct raw_text symbol_text(uintptr_t symbol)
{
    return (struct raw_text){(const char *)(symbol + at.symbol_body), peek_u16(symbol + at.symbol_length)};
}

static struct raw_text pool_text(uintptr_t pool, uint32_t index)
{
    return symbol_text(peek_word(pool + at.pool_bytes + sizeof(uintptr_t) * index));
}

struct raw_text klass_name(klass_ptr klass)
{
    return symbol_text(peek_word(klass + at.name));
}

klass_ptr klass_super(klass_ptr klass)
{
    return peek_word(klass + at.super);
}

bool klass_is_named(klass_ptr klass, const char *name)
{
    return raw_text_equals(klass_name(klass), raw_text_of(name));
}

bool klass_extends(klass_ptr klass, const char *name)
{
    for (uint32_t depth = 0; klass && depth < HIERARCHY_DEPTH_MAX; depth++, klass = klass_super(klass))
        if (klass_is_named(klass, name))
            return true;
    return false;
}

int32_t klass_layout(klass_ptr klass)
{
    return peek_i32(klass + at.layout);
}

uintptr_t klass_mirror(klass_ptr klass)
{
    const uintptr_t mirror = peek_word(klass + at.mirror);
    return mirror && at.mirror_is_indirect ? zgc_follow(peek_word(mirror)) : mirror;
}

/* Array classes hang off their element's class. Some are in the tree of subclasses as well, and are taken from there
 * only when they have no element class: the arrays of primitives, whose names have two letters. */
size_t klass_list(klass_ptr *classes, size_t capacity)
{
    size_t count = 0;
    classes[count++] = at.object;
    for (size_t i = 0; i < count; i++) {
        const bool is_array = klass_layout(classes[i]) < 0;
        klass_ptr child = is_array ? 0 : peek_word(classes[i] + at.subclass);
        for (size_t seen = 0; child && seen < capacity; seen++, child = peek_word(child + at.sibling))
            if (count < capacity && (klass_layout(child) >= 0 || klass_name(child).length == 2))
                classes[count++] = child;
        const klass_ptr array = peek_word(classes[i] + (is_array ? at.higher_dimension : at.array_class));
        if (array && count < capacity)
            classes[count++] = array;
    }
    return count;
}

/* The maps follow the two method tables. Each is a first offset and a count. */
size_t klass_reference_offsets(klass_ptr klass, uint32_t reference_bytes, uint32_t *offsets, size_t capacity)
{
    const uintptr_t table_words = (uintptr_t)peek_u32(klass + at.vtable_words) + peek_u32(klass + at.itable_words);
    uintptr_t map = klass + at.instance_class_bytes + sizeof(uintptr_t) * table_words;
    size_t count = 0;
    for (uint32_t maps = peek_u32(klass + at.map_count); maps > 0 && count < capacity; maps--, map += 8)
        for (uint32_t i = 0; i < peek_u32(map + 4) && count < capacity; i++)
            offsets[count++] = peek_u32(map) + i * reference_bytes;
    return count;
}

void fields_start(struct fields *fields, klass_ptr klass)
{
    *fields = (struct fields){0};
    const uintptr_t table = peek_word(klass + (at.field_stream == VM_ABSENT ? at.field_array : at.field_stream));
    if (klass_layout(klass) < 0 || !table)
        return;
    fields->pool = peek_word(klass + at.pool);
    fields->at = table + ARRAY_DATA;
    if (at.field_stream == VM_ABSENT) {
        fields->left = peek_u16(klass + at.field_count);
    } else {
        fields->left = stream_take(&fields->at);
        stream_take(&fields->at); /* the number of injected fields, which come last */
    }
}

bool fields_next(struct fields *fields)
{
    if (fields->left == 0)
        return false;
    fields->left--;
    if (at.field_stream == VM_ABSENT) {
        const uint16_t *row = (const uint16_t *)fields->at;
        fields->is_static = row[0] & ACCESS_STATIC;
        fields->is_final = row[0] & ACCESS_FINAL;
        fields->name_index = row[1];
        fields->type_index = row[2];
        fields->offset_bytes = ((uint32_t)row[5] << 16U | row[4]) >> 2U;
        fields->at += 6 * sizeof *row;
        return true;
    }
    fields->name_index = stream_take(&fields->at);
    fields->type_index = stream_take(&fields->at);
    fields->offset_bytes = stream_take(&fields->at);
    const uint32_t access = stream_take(&fields->at);
    fields->is_static = access & ACCESS_STATIC;
    fields->is_final = access & ACCESS_FINAL;
    for (int extras = __builtin_popcount(stream_take(&fields->at) & at.field_flags_with_value); extras > 0; extras--)
        stream_take(&fields->at);
    return true;
}

struct raw_text fields_name(const struct fields *fields)
{
    return pool_text(fields->pool, fields->name_index);
}

char fields_type_letter(const struct fields *fields)
{
    return pool_text(fields->pool, fields->type_index).bytes[0];
}

bool fields_is_reference(const struct fields *fields)
{
    const char letter = fields_type_letter(fields);
    return letter == 'L' || letter == '[';
}

bool klass_find_field(klass_ptr klass, const char *name, struct fields *field)
{
    bool is_found = false;
    struct fields fields;
    /* The topmost one wins: callers mean a field of the JDK, which a subclass may shadow. */
    for (uint32_t depth = 0; klass && depth < HIERARCHY_DEPTH_MAX; depth++, klass = klass_super(klass)) {
        for (fields_start(&fields, klass); fields_next(&fields);) {
            if (!fields.is_static && raw_text_equals(fields_name(&fields), raw_text_of(name))) {
                *field = fields;
                is_found = true;
            }
        }
    }
    return is_found;
}

uint32_t klass_field_offset(klass_ptr klass, const char *name)
{
    struct fields field;
    return klass_find_field(klass, name, &field) ? field.offset_bytes : 0;
}

bool klass_field_is_final(klass_ptr klass, uint32_t offset_bytes)
{
    struct fields fields;
    for (uint32_t depth = 0; klass && depth < HIERARCHY_DEPTH_MAX; depth++, klass = klass_super(klass))
        for (fields_start(&fields, klass); fields_next(&fields);)
            if (!fields.is_static && fields.offset_bytes == offset_bytes)
                return fields.is_final;
    return false;
}

bool klass_name_field(klass_ptr klass, uint32_t offset_bytes, bool is_static, struct name *name)
{
    struct fields fields;
    for (uint32_t depth = 0; klass && depth < HIERARCHY_DEPTH_MAX; depth++, klass = klass_super(klass)) {
        for (fields_start(&fields, klass); fields_next(&fields);) {
            if (fields.offset_bytes == offset_bytes && fields.is_static == is_static) {
                name_add_member(name, klass_name(klass), fields_name(&fields), -1);
                return true;
            }
        }
    }
    return false;
}

static uintptr_t constants_of(method_ptr method)
{
    return peek_word(method + at.const_method);
}

/* A class's ids follow their count, in the order of the methods' numbers. */
bool method_has_id(method_ptr method, jmethodID id)
{
    const uintptr_t ids = peek_word(method_holder(method) + at.method_ids);
    const uintptr_t number = peek_u16(constants_of(method) + at.const_number);
    return ids && number < peek_word(ids) && peek_word(ids + sizeof(uintptr_t) * (number + 1)) == (uintptr_t)id;
}

method_ptr method_in_slot(struct method_slot slot)
{
    const uintptr_t methods = slot.klass ? peek_word(slot.klass + at.methods) : 0;
    return methods && slot.index < peek_u32(methods)
               ? peek_word(methods + POINTER_ARRAY_DATA + sizeof(method_ptr) * slot.index)
               : 0;
}

struct method_slot klass_find_method(klass_ptr klass, jmethodID id)
{
    for (struct method_slot slot = {klass, 0}; method_in_slot(slot); slot.index++)
        if (method_has_id(method_in_slot(slot), id))
            return slot;
    return (struct method_slot){0};
}

struct method_search {
    jclass holder;
    jmethodID id;
    struct method_slot found;
};

static void search_for_method(void *argument)
{
    struct method_search *search = argument;
    search->found = klass_find_method(klass_of_local(search->holder), search->id);
}

struct method_slot method_slot_named(JNIEnv *jni, const char *class_name, const char *name, const char *signature)
{
    struct method_search search = {(*jni)->FindClass(jni, class_name)};
    search.id = search.holder ? (*jni)->GetMethodID(jni, search.holder, name, signature) : NULL;
    (*jni)->ExceptionClear(jni);
    for (uint32_t attempt = 0; search.id && !search.found.klass && attempt < FIND_ATTEMPTS; attempt++) {
        (*jni)->IsSameObject(jni, search.holder, NULL); /* waits out a pause that is moving the mirror */
        helper_run(search_for_method, &search);
    }
    return search.found;
}

struct raw_text method_name(method_ptr method)
{
    const uintptr_t constants = constants_of(method);
    return pool_text(peek_word(constants + at.const_pool), peek_u16(constants + at.const_name));
}

klass_ptr method_holder(method_ptr method)
{
    return peek_word(peek_word(constants_of(method) + at.const_pool) + at.pool_holder);
}

/* Its names would do, but they are four cache misses further away than the count of unloaded classes. */
uint64_t method_key(method_ptr method)
{
    const uintptr_t constants = constants_of(method);
    uint64_t era = counter_read(COUNTER_CLASSES_UNLOADED);
    if (era == UNKNOWN) {
        const struct raw_text holder = klass_name(method_holder(method));
        const struct raw_text name = method_name(method);
        era = hash_pair(XXH3_64bits(holder.bytes, holder.length), XXH3_64bits(name.bytes, name.length));
    }
    const uint64_t shape =
        (uint64_t)peek_u16(constants + at.const_name) << 16U | peek_u16(constants + at.const_code_size);
    return hash_pair(hash_pair(method, era), peek_word(constants + at.const_pool) ^ shape << 32U);
}

bool method_is_native(method_ptr method)
{
    return peek_u16(method + at.access) & ACCESS_NATIVE;
}

uintptr_t method_bytecodes(method_ptr method)
{
    return constants_of(method) + at.const_bytes;
}

uint32_t method_bytecode_count(method_ptr method)
{
    return peek_u16(constants_of(method) + at.const_code_size);
}

/* The table follows the bytecodes, as steps in bytecode index and line: packed in a byte, or two numbers after 0xFF. */
int32_t method_line(method_ptr method, int32_t bci)
{
    if (bci < 0 || !(peek_u8(constants_of(method) + at.const_flags) & HAS_LINE_TABLE))
        return -1;
    uintptr_t cursor = method_bytecodes(method) + method_bytecode_count(method);
    int32_t start = 0;
    int32_t line = 0;
    int32_t best_start = -1;
    int32_t best_line = -1;
    for (uint8_t step; best_start != bci && (step = peek_u8(cursor++)) != 0;) {
        start += step == 0xFF ? stream_take_signed(&cursor) : step >> 3U;
        line += step == 0xFF ? stream_take_signed(&cursor) : (int32_t)(step & 7U);
        if (start <= bci && start >= best_start) {
            best_start = start;
            best_line = line;
        }
    }
    return best_line;
}

void method_name_frame(method_ptr method, int32_t bci, struct name *name)
{
    name_add_member(name, klass_name(method_holder(method)), method_name(method), method_line(method, bci));
}
