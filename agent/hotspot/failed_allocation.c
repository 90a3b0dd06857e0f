#include "agent/hotspot/failed_allocation.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/objects.h"

enum {
    WORD = sizeof(uintptr_t),
    NATIVE_FRAMES_BYTES = 64 * 1024,
    OPERATION_SEARCH_WORDS = 1024,
    OPERATION_WORDS = 10,
    THREADS_MAX = 16384,
    NEWARRAY = 0xBC,
};

/* Dead allocators linger on the stack. A live one is pointed to, from a younger frame, by three words: itself, the
 * thread, and a place on the stack where the object would have gone. */
static bool is_live(uintptr_t allocator, thread_ptr thread, uintptr_t low, uintptr_t high)
{
    for (uintptr_t at = low; at < allocator; at += WORD) {
        const uintptr_t result = peek_word(at + (uintptr_t)2 * WORD);
        if (peek_word(at) == allocator && peek_word(at + WORD) == thread && result >= low && result < high &&
            !peek_word(result))
            return true;
    }
    return false;
}

/* An allocator is a vtable, the thread, the class and the size in words, and for an array then its length.
 * Older JDKs have the heap before the thread. */
static bool find_allocator(thread_ptr thread, uintptr_t low, uintptr_t high, struct name *class_name,
                           uint64_t *size_bytes)
{
    for (uintptr_t at = low; at + (uintptr_t)6 * WORD < high; at += WORD) {
        const uintptr_t fields = at + (peek_word(at + WORD) == thread ? WORD : 2 * WORD);
        if (!vm_library_holds(peek_word(at)) || peek_word(fields) != thread || !is_live(at, thread, low, high))
            continue;
        const klass_ptr klass = peek_word(fields + WORD);
        if (!is_readable(klass))
            continue;
        const int32_t layout = klass_layout(klass);
        const uint64_t bytes = WORD * peek_word(fields + (uintptr_t)2 * WORD);
        const uint32_t length = peek_u32(fields + (uintptr_t)3 * WORD);
        if (layout < 0 ? bytes != rounded_up(array_bytes(layout, length), object_format.alignment_bytes)
                       : bytes < instance_bytes(layout))
            continue;
        name_add_class(class_name, klass_name(klass));
        *size_bytes = bytes;
        return true;
    }
    return false;
}

/* Only an array of primitives names its class in the bytecode itself. */
static char primitive_array_letter(thread_ptr thread)
{
    static const char letters[] = "ZCFDBSIJ"; /* by newarray's operand, from 4 */
    struct frame_cursor cursor;
    struct java_frame top;
    frames_start(&cursor, thread);
    if (frames_decode_all(&cursor, &top, 1) == 0 || top.bci < 0)
        return '\0';
    const uintptr_t instruction = method_bytecodes(top.method) + (uint32_t)top.bci;
    const uint32_t type = peek_u8(instruction + 1) - 4U;
    return (char)(peek_u8(instruction) == NEWARRAY && type < sizeof letters - 1 ? letters[type] : '\0');
}

bool failed_allocation_find(thread_ptr thread, uintptr_t stack_low, bool is_over_array_limit, struct name *class_name,
                            uint64_t *size_bytes)
{
    struct registers last;
    const uintptr_t low = rounded_down(stack_low, WORD);
    if (!thread_last_frame(thread, &last) || last.sp - low > NATIVE_FRAMES_BYTES)
        return false;
    if (jdk.has_mem_allocator && !is_over_array_limit && find_allocator(thread, low, last.sp, class_name, size_bytes))
        return true;
    const char letter = primitive_array_letter(thread);
    if (!letter)
        return false;
    name_add_class(class_name, (struct raw_text){(const char[]){'[', letter}, 2});
    /* The limit is within a few elements of the largest int. */
    if (is_over_array_limit)
        *size_bytes = (uint64_t)INT32_MAX * field_bytes(letter);
    return true;
}

static bool is_operation_about(uintptr_t operation, const char *message)
{
    for (uintptr_t i = 1; vm_library_holds(peek_word(operation)) && i < OPERATION_WORDS; i++)
        if (peek_word(operation + i * WORD) == (uintptr_t)message)
            return true;
    return false;
}

/* The operation that the VM thread is running lies on the stack of the thread that asked for it. */
bool failed_allocation_find_thread(uintptr_t own_stack_low, const char *message, thread_ptr *thread,
                                   uintptr_t *stack_low)
{
    thread_ptr threads[THREADS_MAX];
    const size_t count = threads_list(threads, THREADS_MAX);
    for (uintptr_t word = 0; word < OPERATION_SEARCH_WORDS; word++) {
        const uintptr_t operation = peek_word(own_stack_low + word * WORD);
        for (size_t i = 0; operation % WORD == 0 && i < count; i++) {
            struct registers last;
            if (thread_last_frame(threads[i], &last) && last.sp - operation < NATIVE_FRAMES_BYTES &&
                operation > thread_stack(threads[i]).low && is_operation_about(operation, message)) {
                *thread = threads[i];
                *stack_low = operation;
                return true;
            }
        }
    }
    return false;
}
