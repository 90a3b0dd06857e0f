#include "agent/hotspot/frames.h"

#include "agent/hotspot/frame_cache.h"
#include "agent/hotspot/hotspot.h"

#include <string.h>

/* Words from a frame pointer. */
enum {
    RETURN_SLOT = 1,
    SENDER_SP_SLOT = -1,
    METHOD_SLOT = -3,
    FIXED_SLOTS = 9 + CPU_INTERPRETER_PADDING_SLOTS,
};

enum { WORD = sizeof(uintptr_t), PC_DESC_BYTES = 16, PC_DESC_SCOPE = 4 };

static struct {
    uintptr_t interpreter, interpreter_bytes, call_stub_return;
    uintptr_t frame_words, code, compile_id, original_pc, deopt_handler, deopt_handle_handler;
    uintptr_t pcs, pcs_end, scopes, metadata;
    uintptr_t immutable_data, mutable_data; /* where present, the tables lie outside the blob */
    uintptr_t data;
    bool parts_are_pointers; /* a blob's parts are given by address, not by offset */
} at;

void frames_open(struct vm_lookup *lookup)
{
    at.call_stub_return = vm_static_word(lookup, "StubRoutines::_call_stub_return_address");
    at.frame_words = vm_field(lookup, "CodeBlob::_frame_size");
    at.code = vm_field(lookup, "CodeBlob::_code_begin|CodeBlob::_code_offset");
    at.compile_id = vm_field(lookup, "nmethod::_compile_id");
    at.original_pc = vm_field(lookup, "nmethod::_orig_pc_offset");
    at.deopt_handler = vm_field(lookup, "CompiledMethod::_deopt_handler_begin|nmethod::_deopt_handler_entry_offset|"
                                        "nmethod::_deopt_handler_offset|nmethod::_deoptimize_offset");
    at.deopt_handle_handler = vm_field(
        NULL,
        "CompiledMethod::_deopt_mh_handler_begin|nmethod::_deopt_mh_handler_offset|nmethod::_deoptimize_mh_offset");
    if (at.deopt_handle_handler == VM_ABSENT)
        at.deopt_handle_handler = at.deopt_handler;
    at.parts_are_pointers = vm_field(NULL, "CodeBlob::_code_begin") != VM_ABSENT;
    at.data = vm_field(lookup, "CodeBlob::_data_offset");
    if (vm_size(lookup, "PcDesc") != PC_DESC_BYTES || vm_field(lookup, "PcDesc::_scope_decode_offset") != PC_DESC_SCOPE)
        lookup->missing = "PcDesc";
    at.pcs = vm_field(lookup, "nmethod::_scopes_pcs_offset");
    at.pcs_end = vm_field(lookup, "nmethod::_dependencies_offset|nmethod::_scopes_data_offset");
    at.scopes = vm_field(lookup, "CompiledMethod::_scopes_data_begin|nmethod::_scopes_data_offset");
    at.metadata = vm_field(lookup, "nmethod::_metadata_offset|CodeBlob::_relocation_size");
    at.immutable_data = vm_field(NULL, "nmethod::_immutable_data");
    at.mutable_data = vm_field(NULL, "CodeBlob::_mutable_data");
    const uintptr_t queue = vm_static_word(lookup, "AbstractInterpreter::_code");
    const uintptr_t buffer = vm_field(lookup, "StubQueue::_stub_buffer");
    const uintptr_t limit = vm_field(lookup, "StubQueue::_buffer_limit");
    if (lookup->missing)
        return;
    at.interpreter = peek_word(queue + buffer);
    at.interpreter_bytes = peek_u32(queue + limit);
}

static uintptr_t slot(uintptr_t base, int32_t index)
{
    return peek_word(base + (uintptr_t)((intptr_t)index * WORD));
}

/* True if the fixed part of a frame around this address can be read. */
static bool is_on_stack(const struct frame_cursor *cursor, uintptr_t address)
{
    return address % WORD == 0 && address >= cursor->bounds.low + (uintptr_t)FIXED_SLOTS * WORD &&
           address <= cursor->bounds.high - (uintptr_t)2 * WORD;
}

static uintptr_t part_of(blob_ptr blob, uintptr_t field)
{
    return at.parts_are_pointers ? peek_word(blob + field) : blob + peek_u32(blob + field);
}

static bool is_interpreted(uintptr_t pc)
{
    return pc - at.interpreter < at.interpreter_bytes;
}

bool frames_know_interpreter(void)
{
    const blob_ptr blob = code_blob_at(at.interpreter);
    return blob && strcmp(code_blob_name(blob), "Interpreter") == 0 && at.interpreter_bytes > 0 &&
           code_blob_at(at.interpreter + at.interpreter_bytes - 1) == blob;
}

void frames_start(struct frame_cursor *cursor, thread_ptr thread)
{
    *cursor = (struct frame_cursor){.bounds = thread_stack(thread)};
    cursor->reached_bottom = !thread_last_frame(thread, &cursor->next);
}

/* Compiled code checks for room before it builds its frame, so the return address is still where the call left it. */
void frames_start_at_overflow(struct frame_cursor *cursor, thread_ptr thread, const struct cpu_fault *fault)
{
    *cursor = (struct frame_cursor){{fault->sp, fault->fp, fault->pc}, thread_stack(thread), false};
    if (!is_interpreted(fault->pc))
        cursor->next = (struct registers){fault->link ? fault->sp : fault->sp + WORD, fault->fp, fault->link};
}

static uintptr_t first_local(const struct machine_frame *frame)
{
    const uintptr_t locals = slot(frame->fp, jdk.locals_slot);
    return jdk.locals_are_relative ? frame->fp + locals * WORD : locals;
}

static bool step_interpreted(struct frame_cursor *cursor, const struct machine_frame *frame)
{
    if (!is_on_stack(cursor, frame->fp) || frame->fp < frame->sp)
        return false;
    cursor->next = (struct registers){slot(frame->fp, SENDER_SP_SLOT), slot(frame->fp, 0),
                                      cpu_plain_return_address(slot(frame->fp, RETURN_SLOT))};
    /* The saved pointer is then the caller's limit, and may lie inside this frame, which really ends with its locals.
     */
    if (CPU_INTERPRETED_FRAMES_OVERLAP && (is_interpreted(cursor->next.pc) || cursor->next.pc == at.call_stub_return))
        cursor->next.sp = first_local(frame) + WORD;
    __builtin_prefetch((const void *)frame_method(frame));
    return cursor->next.sp > frame->sp;
}

static bool step_over_call(struct frame_cursor *cursor, const struct machine_frame *frame)
{
    const uintptr_t wrapper =
        is_on_stack(cursor, frame->fp) && frame->fp >= frame->sp ? slot(frame->fp, CPU_CALL_WRAPPER_SLOT) : 0;
    if (!is_on_stack(cursor, wrapper) || wrapper < frame->sp)
        return false;
    cursor->reached_bottom = !thread_frame_before_call(wrapper, &cursor->next);
    return !cursor->reached_bottom && cursor->next.sp > frame->sp;
}

static bool step_compiled(struct frame_cursor *cursor, struct machine_frame *frame)
{
    frame->blob = code_blob_at(frame->pc);
    __builtin_prefetch((const void *)(frame->blob + at.compile_id));
    __builtin_prefetch((const void *)(frame->blob + at.deopt_handler));
    const int32_t words = frame->blob ? peek_i32(frame->blob + at.frame_words) : 0;
    const uintptr_t sender_sp = frame->sp + (uintptr_t)words * WORD;
    if (words <= 0 || !is_on_stack(cursor, sender_sp))
        return false;
    cursor->next = (struct registers){sender_sp, slot(sender_sp, -2), 0};
    return true;
}

/* The checks do not hold up the next frame, as the processor guesses their outcome and goes on. A freed blob's block is
 * marked as unused, and its memory is never unmapped. */
static bool step_cached(struct frame_cursor *cursor, struct machine_frame *frame)
{
    const struct cached_frame cached = frame_cache_find(frame->pc);
    const uintptr_t sender_sp = frame->sp + (uintptr_t)cached.frame_words * WORD;
    const blob_ptr blob = frame->pc - cached.code_offset;
    if (!cached.frame_words || !is_on_stack(cursor, sender_sp) || !code_blob_is_in_use(blob) ||
        !code_blob_is_method(blob) || peek_u32(blob + at.compile_id) != cached.compile_id)
        return false;
    frame->blob = blob;
    cursor->next = (struct registers){sender_sp, slot(sender_sp, -2), 0};
    return true;
}

/* A deoptimised frame returns to a handler, and keeps the address that it would have returned to. */
static bool undo_deoptimisation(const struct frame_cursor *cursor, struct machine_frame *frame)
{
    if (frame->pc != part_of(frame->blob, at.deopt_handler) &&
        frame->pc != part_of(frame->blob, at.deopt_handle_handler))
        return false;
    const uintptr_t saved = frame->sp + peek_u32(frame->blob + at.original_pc);
    if (is_on_stack(cursor, saved))
        frame->pc = peek_word(saved);
    return true;
}

bool frames_next(struct frame_cursor *cursor, struct machine_frame *frame)
{
    while (is_on_stack(cursor, cursor->next.sp)) {
        const struct registers here = cursor->next;
        *frame = (struct machine_frame){0, here.pc ? here.pc : cpu_plain_return_address(slot(here.sp, -1)), here.sp,
                                        here.fp};
        if (is_interpreted(frame->pc)) {
            if (!step_interpreted(cursor, frame))
                break;
            return true;
        }
        if (frame->pc == at.call_stub_return) {
            if (!step_over_call(cursor, frame))
                break;
            continue;
        }
        if (step_cached(cursor, frame))
            return true;
        if (!step_compiled(cursor, frame))
            break;
        if (code_blob_is_method(frame->blob)) {
            if (!undo_deoptimisation(cursor, frame))
                frame_cache_add(frame->pc, (struct cached_frame){peek_u32(frame->blob + at.compile_id),
                                                                 (uint32_t)(frame->pc - frame->blob),
                                                                 (uint32_t)((cursor->next.sp - frame->sp) / WORD)});
            return true;
        }
        /* Below a call from foreign code into Java lie C frames. */
        if (strstr(code_blob_name(frame->blob), "pcall"))
            break;
    }
    cursor->next.sp = 0;
    return false;
}

method_ptr frame_method(const struct machine_frame *frame)
{
    return frame->blob ? code_blob_method(frame->blob) : slot(frame->fp, METHOD_SLOT);
}

static int32_t interpreted_bci(const struct machine_frame *frame)
{
    const method_ptr method = frame_method(frame);
    if (method_is_native(method))
        return -1;
    const uintptr_t bcp = slot(frame->fp, jdk.bcp_slot);
    /* JDK 8 keeps the index itself during a collection. */
    const uintptr_t bci = bcp < method_bytecode_count(method) ? bcp : bcp - method_bytecodes(method);
    return bci < method_bytecode_count(method) ? (int32_t)bci : 0;
}

uint64_t frame_key(const struct machine_frame *frame)
{
    if (frame->blob)
        return hash_pair(frame->pc, peek_u32(frame->blob + at.compile_id));
    return hash_pair(method_key(frame_method(frame)), (uint32_t)interpreted_bci(frame));
}

/* The offset of the innermost scope at the frame's address, or 0. */
static uint32_t find_scope(const struct machine_frame *frame, uintptr_t tables)
{
    const uintptr_t first = tables + peek_u32(frame->blob + at.pcs);
    const int32_t wanted = (int32_t)(frame->pc - part_of(frame->blob, at.code));
    uintptr_t low = 0;
    uintptr_t high = excess(tables + peek_u32(frame->blob + at.pcs_end), first) / PC_DESC_BYTES;
    while (low < high) {
        const uintptr_t middle = (low + high) / 2;
        const int32_t offset = peek_i32(first + middle * PC_DESC_BYTES);
        if (offset == wanted)
            return peek_u32(first + middle * PC_DESC_BYTES + PC_DESC_SCOPE);
        if (offset < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

/* JDK 23 counted it from the blob's data, and JDK 25 moved it out of the blob, behind the relocations. */
static uintptr_t method_table(blob_ptr blob)
{
    if (at.mutable_data != VM_ABSENT)
        return peek_word(blob + at.mutable_data) + peek_u32(blob + at.metadata);
    if (at.immutable_data != VM_ABSENT)
        return blob + peek_u32(blob + at.data) + peek_u16(blob + at.metadata);
    return blob + peek_u32(blob + at.metadata);
}

size_t frame_methods(const struct machine_frame *frame, struct java_frame frames[INLINED_MAX])
{
    frames[0] = (struct java_frame){frame_method(frame), frame->blob ? -1 : interpreted_bci(frame)};
    if (!frame->blob || method_is_native(frames[0].method))
        return 1;
    const blob_ptr blob = frame->blob;
    const bool outside = at.immutable_data != VM_ABSENT;
    const uintptr_t tables = outside ? peek_word(blob + at.immutable_data) : blob;
    const uintptr_t scopes = outside ? tables + peek_u32(blob + at.scopes) : part_of(blob, at.scopes);
    const uintptr_t methods = method_table(blob);
    size_t count = 0;
    for (uint32_t scope = find_scope(frame, tables); scope != 0 && count < INLINED_MAX; count++) {
        uintptr_t cursor = scopes + scope;
        scope = stream_take(&cursor);
        frames[count].method = slot(methods, (int32_t)stream_take(&cursor) - 1);
        /* Stored plus one, as a method's entry has index -1. */
        frames[count].bci = (int32_t)excess(stream_take(&cursor), 1);
    }
    return most(count, 1);
}

size_t frames_decode_all(struct frame_cursor *cursor, struct java_frame *frames, size_t capacity)
{
    size_t count = 0;
    for (struct machine_frame frame; count < capacity && frames_next(cursor, &frame);) {
        struct java_frame inlined[INLINED_MAX];
        const size_t taken = least(frame_methods(&frame, inlined), capacity - count);
        memcpy(frames + count, inlined, taken * sizeof *inlined);
        count += taken;
    }
    return count;
}

bool frames_enter_virtual_thread(method_ptr method)
{
    return klass_is_named(method_holder(method), "jdk/internal/vm/Continuation");
}

bool frame_local(const struct frame_cursor *cursor, const struct machine_frame *frame, uint32_t index, uint64_t *value)
{
    if (frame->blob)
        return false;
    const uintptr_t address = first_local(frame) - (uintptr_t)index * WORD;
    if (!is_on_stack(cursor, address))
        return false;
    *value = peek_word(address);
    return true;
}
