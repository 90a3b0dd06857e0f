#include "agent/hotspot/threads.h"

#include "agent/hotspot/zgc.h"

static struct {
    JavaVM *vm;
    jfieldID thread_field;
    bool object_is_indirect;
    uintptr_t count, in_native, allocated, tlab_start, tlab_top;
    uintptr_t jni, stack_base, stack_size, state, object, in_java;
    uintptr_t anchor, anchor_sp, anchor_fp, anchor_pc, wrapper_anchor;
    uintptr_t first, next, list, list_length, list_threads;
} at;

void threads_open(struct vm_lookup *lookup, JavaVM *vm, JNIEnv *jni, thread_ptr current, jfieldID thread_field)
{
    at.vm = vm;
    at.thread_field = thread_field;
    at.allocated = vm_field(lookup, "Thread::_allocated_bytes");
    const uintptr_t tlab = vm_field(lookup, "Thread::_tlab");
    at.tlab_start = tlab + vm_field(lookup, "ThreadLocalAllocBuffer::_start");
    at.tlab_top = tlab + vm_field(lookup, "ThreadLocalAllocBuffer::_top");
    at.count = vm_field(lookup, "Threads::_number_of_threads");
    at.in_native = vm_constant(lookup, "_thread_in_native");
    at.jni = (uintptr_t)jni - current;
    at.stack_base = vm_field(lookup, "JavaThread::_stack_base");
    at.stack_size = vm_field(lookup, "JavaThread::_stack_size");
    at.state = vm_field(lookup, "JavaThread::_thread_state");
    at.object = vm_field(lookup, "JavaThread::_threadObj");
    at.object_is_indirect = vm_field_has_type("JavaThread::_threadObj", "OopHandle");
    at.in_java = vm_constant(lookup, "_thread_in_Java");
    at.anchor = vm_field(lookup, "JavaThread::_anchor");
    at.anchor_sp = vm_field(lookup, "JavaFrameAnchor::_last_Java_sp");
    at.anchor_fp = vm_field(lookup, "JavaFrameAnchor::_last_Java_fp");
    at.anchor_pc = vm_field(lookup, "JavaFrameAnchor::_last_Java_pc");
    at.wrapper_anchor = vm_field(lookup, "JavaCallWrapper::_anchor");
    at.first = vm_field(NULL, "Threads::_thread_list");
    if (at.first != VM_ABSENT) {
        at.next = vm_field(lookup, "JavaThread::_next");
    } else {
        at.list = vm_field(lookup, "ThreadsSMRSupport::_java_thread_list");
        at.list_length = vm_field(lookup, "ThreadsList::_length");
        at.list_threads = vm_field(lookup, "ThreadsList::_threads");
    }
}

thread_ptr thread_of(const JNIEnv *jni)
{
    return (uintptr_t)jni - at.jni;
}

thread_ptr thread_current(void)
{
    void *jni = NULL;
    return (*at.vm)->GetEnv(at.vm, &jni, JNI_VERSION_1_6) == JNI_OK ? thread_of(jni) : 0;
}

struct stack_bounds thread_stack(thread_ptr thread)
{
    const uintptr_t high = peek_word(thread + at.stack_base);
    return (struct stack_bounds){high - peek_word(thread + at.stack_size), high};
}

static bool read_anchor(uintptr_t anchor, struct registers *registers)
{
    const uintptr_t sp = peek_word(anchor + at.anchor_sp);
    if (!sp)
        return false;
    const uintptr_t pc = peek_word(anchor + at.anchor_pc);
    *registers = (struct registers){sp, peek_word(anchor + at.anchor_fp), pc};
    return true;
}

bool thread_last_frame(thread_ptr thread, struct registers *registers)
{
    return read_anchor(thread + at.anchor, registers);
}

bool thread_frame_before_call(uintptr_t call_wrapper, struct registers *registers)
{
    return read_anchor(call_wrapper + at.wrapper_anchor, registers);
}

bool thread_runs_java(thread_ptr thread)
{
    return peek_u32(thread + at.state) == at.in_java;
}

bool thread_runs_native(thread_ptr thread)
{
    return peek_u32(thread + at.state) == at.in_native;
}

uint64_t thread_tlab_used_bytes(thread_ptr thread)
{
    const uintptr_t top = peek_word(thread + at.tlab_top);
    const uintptr_t start = peek_word(thread + at.tlab_start);
    return start ? excess(top, start) : 0;
}

bool thread_tlab_may_hold(thread_ptr thread, uintptr_t address)
{
    const uintptr_t start = peek_word(thread + at.tlab_start);
    return !start || (address >= start && address < peek_word(thread + at.tlab_top));
}

uint64_t thread_allocated_bytes(thread_ptr thread)
{
    return peek_word(thread + at.allocated) + thread_tlab_used_bytes(thread);
}

uint32_t threads_count(void)
{
    return peek_u32(at.count);
}

uintptr_t thread_object(thread_ptr thread)
{
    const uintptr_t object = peek_word(thread + at.object);
    return object && at.object_is_indirect ? zgc_follow(peek_word(object)) : object;
}

size_t threads_list(thread_ptr *threads, size_t capacity)
{
    size_t count = 0;
    if (at.first != VM_ABSENT) {
        for (thread_ptr thread = peek_word(at.first); thread && count < capacity; thread = peek_word(thread + at.next))
            threads[count++] = thread;
        return count;
    }
    const uintptr_t list = peek_word(at.list);
    for (; count < least(peek_u32(list + at.list_length), capacity); count++)
        threads[count] = peek_word(peek_word(list + at.list_threads) + sizeof(thread_ptr) * count);
    return count;
}

thread_ptr thread_of_object(JNIEnv *jni, jobject java_thread)
{
    return (thread_ptr)(*jni)->GetLongField(jni, java_thread, at.thread_field);
}

void thread_stack_of(thread_ptr thread, uint64_t *size_bytes, uint64_t *used_bytes)
{
    uintptr_t size = 0;
    uintptr_t high = 0;
    uintptr_t sp = 0;
    const bool sized = peek_safely(thread + at.stack_size, &size) && size > 0 && size <= STACK_MAX_BYTES;
    const bool stopped =
        peek_safely(thread + at.stack_base, &high) && peek_safely(thread + at.anchor + at.anchor_sp, &sp);
    *size_bytes = sized ? size : UNKNOWN;
    *used_bytes = sized && stopped && high - sp < size ? high - sp : UNKNOWN;
}
