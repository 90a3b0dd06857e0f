/* Objects in the heap: handles, headers, sizes and references. Needs HOTSPOT_OBJECTS.
 *
 * Objects move, so an address is good only within a pause, or in the helper process, which survives a bad one. Reading
 * a weak handle here does not keep its object alive, as resolving it through JNI would. */
#ifndef OOMEN_AGENT_HOTSPOT_OBJECTS_H
#define OOMEN_AGENT_HOTSPOT_OBJECTS_H

#include "agent/hotspot/metadata.h"
#include "agent/hotspot/zgc.h"

#include <jni.h>

struct object_format {
    bool compressed_references, coloured_references, compressed_classes, compact_headers;
    uint32_t reference_bytes, header_bytes, alignment_bytes;
    uintptr_t reference_base, class_base;
    uint32_t reference_shift, class_shift, mark_class_shift;
    uint32_t mirror_class_offset, mirror_words_offset, mirror_loader_offset;
    uintptr_t unused_mark_bits; /* 0 unless headers are compact, as others may be displaced by a pointer */
    uint32_t array_tag_shift;
    int32_t reference_array_tag;
};

/* Set by objects_open. Walks copy it, so that it stays in registers. */
extern struct object_format object_format;

void objects_open(struct vm_lookup *lookup, uintptr_t an_object);

/* False if only handles and headers can be read, and not the references in objects. Any context. */
bool objects_can_be_followed(void);

/* 0 if the handle is cleared, or if ZGC may have moved its object without correcting it yet. */
uintptr_t handle_object(jobject handle);
bool handle_is_cleared(jweak handle);

/* As handle_object, but it finds what ZGC has moved. In the helper process only. */
uintptr_t handle_follow(jobject handle);

typedef void root_visitor(void *argument, uintptr_t object);

/* Visits the objects of all global JNI handles, which are found from one that is known. In the helper process only. */
void handles_visit_globals(jobject a_global, root_visitor *visitor, void *argument);

enum { MARK_LOCK_BITS = 3, MARK_FORWARDED = 3, MARK_OFFSET = 0, CLASS_OFFSET = 8 };

static inline uintptr_t reference_decode(const struct object_format *format, uint32_t narrow)
{
    return narrow ? format->reference_base + ((uintptr_t)narrow << format->reference_shift) : 0;
}

/* Under ZGC, in the helper process only. */
static inline uintptr_t reference_at(const struct object_format *format, uintptr_t address)
{
    if (format->compressed_references)
        return reference_decode(format, peek_u32(address));
    return format->coloured_references ? zgc_follow(peek_word(address)) : peek_word(address);
}

enum { GUESSES_MAX = 3 };

/* The addresses in the heap that a word of a stack may stand for. Returns their count. In the helper process only. */
size_t reference_guesses(uintptr_t word, uintptr_t guesses[GUESSES_MAX]);

/* The new copy of an object that a collector has moved, else 0. */
static inline uintptr_t object_forwardee(uintptr_t object)
{
    const uintptr_t mark = peek_word(object + MARK_OFFSET);
    return (mark & MARK_LOCK_BITS) == MARK_FORWARDED ? mark & ~(uintptr_t)7 : 0;
}

/* The object itself, or its new copy. */
static inline uintptr_t object_now(uintptr_t object)
{
    const uintptr_t moved_to = object_forwardee(object);
    return moved_to ? moved_to : object;
}

/* False for most words that only look like a compact header, such as two compressed references. */
static inline bool object_has_sound_mark(const struct object_format *format, uintptr_t object)
{
    return (peek_word(object + MARK_OFFSET) & format->unused_mark_bits) == 0;
}

/* What the header says its class is. Garbage may say anything: look it up among known classes before following it. */
static inline klass_ptr object_class(const struct object_format *format, uintptr_t object)
{
    if (!format->compressed_classes)
        return peek_word(object + CLASS_OFFSET);
    const uintptr_t narrow =
        format->compact_headers ? peek_word(object) >> format->mark_class_shift : peek_u32(object + CLASS_OFFSET);
    return format->class_base + (narrow << format->class_shift);
}

static inline uint32_t array_length(const struct object_format *format, uintptr_t array)
{
    return peek_u32(array + format->header_bytes);
}

/* These take an array class's layout. */
static inline uint32_t array_header_bytes(int32_t layout)
{
    return (uint32_t)layout >> 16U & 0xFFU;
}

static inline uint32_t array_element_shift(int32_t layout)
{
    return (uint32_t)layout & 0x3FU;
}

static inline bool array_holds_references(int32_t layout)
{
    return layout >> object_format.array_tag_shift == object_format.reference_array_tag;
}

/* Before alignment. */
static inline uint64_t array_bytes(int32_t layout, uint32_t length)
{
    return array_header_bytes(layout) + ((uint64_t)length << array_element_shift(layout));
}

/* Of an instance class; mirrors and stack chunks are larger. */
static inline uint32_t instance_bytes(int32_t layout)
{
    return (uint32_t)layout & ~7U;
}

static inline uint64_t mirror_bytes(const struct object_format *format, uintptr_t mirror)
{
    return (uint64_t)peek_u32(mirror + format->mirror_words_offset) * 8;
}

/* 0 for the mirror of a primitive type. */
static inline klass_ptr mirror_class(const struct object_format *format, uintptr_t mirror)
{
    return peek_word(mirror + format->mirror_class_offset);
}

/* A virtual thread's frames, then a bit for each place where a reference could be. */
static inline uint64_t stack_chunk_bytes(const struct object_format *format, int32_t layout, uint32_t stack_words)
{
    const uint64_t bits = (uint64_t)stack_words * 8 / format->reference_bytes;
    return rounded_up(instance_bytes(layout) + (uint64_t)stack_words * 8 + rounded_up(bits, 64) / 8,
                      format->alignment_bytes);
}

uint32_t field_bytes(char type_letter);

struct header {
    bool locked, inflated;
    uint32_t hash; /* 0 if it has none */
    int32_t age;   /* -1 while the header is displaced by a lock; the hash is then unknown too */
};

/* False if the object is being moved. */
bool header_read(uintptr_t object, struct header *header);

/* Follows a field by its name, which is slow. 0 if it is null or absent. */
uintptr_t object_follow(uintptr_t object, const char *field);

/* The address of a class's loader; 0 for the boot loader. In the helper process only. */
uintptr_t klass_loader(klass_ptr klass);

/* Fills an empty name with a java.lang.Thread's, screened. In the helper process, or while no pause can begin. */
void object_name_thread(uintptr_t thread, struct name *name);

/* The same for the start of any String, which is the application's data: only `inspect --values` may have it. */
void object_read_string(uintptr_t string, struct name *name);

/* Its state, in JVMTI's bits. In the helper process only. */
int32_t object_thread_state(uintptr_t thread);

#endif
