#include "agent/hotspot/objects.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/spaces.h"
#include "proto/thread_names.h"

struct object_format object_format;

enum {
    HANDLE_TAG_BITS = 3,
    WORD = sizeof(uintptr_t),
};

static struct {
    uintptr_t age_shift, hash_shift, hash_mask;
    bool biased_locking, locks_displace, monitors_displace, globals_are_stored;
    uintptr_t globals, block_handles, block_top, block_next;
} at;

void objects_open(struct vm_lookup *lookup, uintptr_t an_object)
{
    enum { LIGHTWEIGHT_LOCKING = 2 };
    struct object_format *format = &object_format;
    format->compressed_references = vm_flag_is_on("UseCompressedOops");
    format->compressed_classes = vm_has_class_space();
    format->compact_headers = vm_flag_is_on("UseCompactObjectHeaders");
    format->reference_bytes = format->compressed_references ? 4 : 8;
    format->header_bytes = format->compact_headers ? 8 : format->compressed_classes ? 12 : 16;
    format->alignment_bytes = (uint32_t)vm_flag_u32("ObjectAlignmentInBytes");
    format->reference_base =
        vm_static_word(lookup, "CompressedOops::_base|CompressedOops::_narrow_oop._base|Universe::_narrow_oop._base");
    format->reference_shift =
        vm_static_u32(lookup, "CompressedOops::_shift|CompressedOops::_narrow_oop._shift|Universe::_narrow_oop._shift");
    format->class_base = vm_static_word(
        lookup,
        "CompressedKlassPointers::_base|CompressedKlassPointers::_narrow_klass._base|Universe::_narrow_klass._base");
    format->class_shift = vm_static_u32(
        lookup,
        "CompressedKlassPointers::_shift|CompressedKlassPointers::_narrow_klass._shift|Universe::_narrow_klass._shift");
    format->mark_class_shift = format->compact_headers ? (uint32_t)vm_constant(lookup, "markWord::klass_shift") : 0;
    format->mirror_class_offset = vm_static_u32(lookup, "java_lang_Class::_klass_offset");
    format->mirror_words_offset = vm_static_u32(lookup, "java_lang_Class::_oop_size_offset");

    format->array_tag_shift = (uint32_t)vm_constant(lookup, "Klass::_lh_array_tag_shift") % 32;
    format->reference_array_tag =
        (int32_t)vm_constant(lookup, "Klass::_lh_array_tag_ref_value|Klass::_lh_array_tag_obj_value");
    at.age_shift = vm_constant(lookup, "markWord::age_shift|markOopDesc::age_shift");
    at.hash_shift = vm_constant(lookup, "markWord::hash_shift|markOopDesc::hash_shift") % 64;
    at.hash_mask = vm_constant(lookup, "markWord::hash_mask_in_place|markOopDesc::hash_mask_in_place");
    enum { AGE_WIDTH = 4 };
    format->unused_mark_bits =
        format->compact_headers ? excess(1ULL << at.hash_shift, 1ULL << (at.age_shift + AGE_WIDTH) % 64) : 0;
    at.biased_locking = vm_flag_is_on("UseBiasedLocking");
    const uint64_t locking_mode = vm_flag_u32("LockingMode");
    at.locks_displace = locking_mode == UNKNOWN ? jdk.locks_displace_headers : locking_mode != LIGHTWEIGHT_LOCKING;
    at.monitors_displace = vm_flag_exists("UseObjectMonitorTable") ? !vm_flag_is_on("UseObjectMonitorTable")
                                                                   : jdk.monitors_displace_headers;
    at.globals_are_stored = vm_field_has_type("JNIHandles::_global_handles", "OopStorage");
    at.globals = vm_field(lookup, "JNIHandles::_global_handles");
    at.block_handles = vm_field(lookup, "JNIHandleBlock::_handles");
    at.block_top = vm_field(lookup, "JNIHandleBlock::_top");
    at.block_next = vm_field(lookup, "JNIHandleBlock::_next");
    format->coloured_references = gc_traits.colours_references;
    if (format->coloured_references)
        zgc_open(lookup, an_object);
}

bool objects_can_be_followed(void)
{
    return hotspot_has(HOTSPOT_OBJECTS) && heap_shape.low;
}

size_t reference_guesses(uintptr_t word, uintptr_t guesses[GUESSES_MAX])
{
    uintptr_t all[GUESSES_MAX] = {word};
    if (object_format.compressed_references) {
        all[1] = reference_decode(&object_format, (uint32_t)word);
        all[2] = reference_decode(&object_format, (uint32_t)(word >> 32U));
    } else if (object_format.coloured_references) {
        all[1] = zgc_follow_guess(word);
        all[2] = zgc_moved_to(word);
    }
    size_t count = 0;
    for (size_t i = 0; i < GUESSES_MAX; i++)
        if (all[i] - heap_shape.low < heap_shape.high - heap_shape.low && all[i] % 8 == 0 && (i == 0 || all[i] != word))
            guesses[count++] = all[i];
    return count;
}

static uintptr_t handle_slot(jobject handle)
{
    return (uintptr_t)handle & ~(uintptr_t)HANDLE_TAG_BITS;
}

uintptr_t handle_object(jobject handle)
{
    return zgc_address_if_good(peek_word(handle_slot(handle)));
}

uintptr_t handle_follow(jobject handle)
{
    return zgc_follow(peek_word(handle_slot(handle)));
}

bool handle_is_cleared(jweak handle)
{
    return zgc_is_null(peek_word(handle_slot(handle)));
}

/* From JDK 11 the handles are in an OopStorage, whose layout is not exported: near its start it points to an array of
 * a capacity, a count, a reference count and then blocks, each of which starts with 64 slots. */
enum { STORAGE_PROBED_WORDS = 2, ARRAY_COUNT = 8, ARRAY_BLOCKS = 24, BLOCK_SLOTS = 64, BLOCKS_MAX = 1 << 20 };

static uintptr_t block_of(uintptr_t array, uintptr_t index)
{
    return peek_word(array + ARRAY_BLOCKS + WORD * index);
}

static uintptr_t find_block_array(uintptr_t storage, uintptr_t known_slot)
{
    for (uintptr_t word = 0; word < STORAGE_PROBED_WORDS; word++) {
        const uintptr_t array = peek_word(storage + WORD * word);
        const uintptr_t count = array && peek_word(array) <= BLOCKS_MAX ? peek_word(array + ARRAY_COUNT) : 0;
        for (uintptr_t i = 0; i < count && count <= peek_word(array); i++)
            if (known_slot - block_of(array, i) < (uintptr_t)WORD * BLOCK_SLOTS)
                return array;
    }
    return 0;
}

void handles_visit_globals(jobject a_global, root_visitor *visitor, void *argument)
{
    if (!at.globals_are_stored) {
        for (uintptr_t block = peek_word(at.globals); block; block = peek_word(block + at.block_next))
            for (uintptr_t i = 0; i < least(peek_u32(block + at.block_top), BLOCK_SLOTS); i++)
                visitor(argument, peek_word(block + at.block_handles + WORD * i));
        return;
    }
    const uintptr_t array = find_block_array(peek_word(at.globals), handle_slot(a_global));
    for (uintptr_t block = 0; array && block < peek_word(array + ARRAY_COUNT); block++)
        for (uintptr_t i = 0; i < BLOCK_SLOTS; i++)
            visitor(argument, zgc_follow(peek_word(block_of(array, block) + WORD * i)));
}

uint32_t field_bytes(char type_letter)
{
    switch (type_letter) {
    case 'Z':
    case 'B':
        return 1;
    case 'C':
    case 'S':
        return 2;
    case 'I':
    case 'F':
        return 4;
    case 'J':
    case 'D':
        return 8;
    default:
        return object_format.reference_bytes;
    }
}

bool header_read(uintptr_t object, struct header *header)
{
    enum { LOCKED = 0, INFLATED = 2, BIASED_BITS = 7, BIASED = 5, AGE_BITS = 15 };
    const uintptr_t mark = peek_word(object + MARK_OFFSET);
    const uintptr_t lock = mark & MARK_LOCK_BITS;
    if (lock == MARK_FORWARDED)
        return false;
    const bool displaced = (lock == LOCKED && at.locks_displace) || (lock == INFLATED && at.monitors_displace);
    const bool biased = at.biased_locking && (mark & BIASED_BITS) == BIASED; /* the hash's bits hold a thread */
    *header = (struct header){lock == LOCKED, lock == INFLATED,
                              displaced || biased ? 0 : (uint32_t)((mark & at.hash_mask) >> at.hash_shift),
                              displaced ? -1 : (int32_t)(mark >> at.age_shift & AGE_BITS)};
    return true;
}

uintptr_t object_follow(uintptr_t object, const char *field)
{
    object = object_now(object);
    const uint32_t offset_bytes = klass_field_offset(object_class(&object_format, object), field);
    const uintptr_t value = offset_bytes ? reference_at(&object_format, object + offset_bytes) : 0;
    return value ? object_now(value) : 0;
}

uintptr_t klass_loader(klass_ptr klass)
{
    const uintptr_t mirror = klass_mirror(klass);
    return mirror ? reference_at(&object_format, mirror + object_format.mirror_loader_offset) : 0;
}

/* A string keeps chars on JDK 8. Later it keeps bytes, which its coder says are Latin-1 or UTF-16. */
void object_read_string(uintptr_t string, struct name *name)
{
    const uintptr_t array = string ? object_follow(string, "value") : 0;
    if (!array)
        return;
    const int32_t layout = klass_layout(object_class(&object_format, array));
    const uintptr_t data = array + array_header_bytes(layout);
    const uint64_t size_bytes =
        least(array_bytes(layout, array_length(&object_format, array)) - (data - array), NAME_BYTES);
    const uint32_t coder = klass_field_offset(object_class(&object_format, string), "coder");
    if (!coder || peek_u8(string + coder)) {
        name_add_utf16(name, (const uint16_t *)data, size_bytes / 2);
    } else {
        for (uintptr_t i = 0; i < size_bytes; i++)
            name_add_utf16(name, &(uint16_t){peek_u8(data + i)}, 1);
    }
}

void object_name_thread(uintptr_t thread, struct name *name)
{
    object_read_string(thread ? object_follow(thread, "name") : 0, name);
    thread_name_screen(name);
}

/* From JDK 21 a platform thread keeps it in a holder. */
int32_t object_thread_state(uintptr_t thread)
{
    const uintptr_t holder = object_follow(thread, "holder");
    const uintptr_t owner = holder ? holder : object_now(thread);
    return peek_i32(owner + klass_field_offset(object_class(&object_format, owner), "threadStatus"));
}
