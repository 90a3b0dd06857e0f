/* Reads Java stacks without JVMTI, which is slow, and forbidden in most of our hooks. Needs HOTSPOT_FRAMES.
 *
 * A machine frame is one interpreted method, or a compiled one with all that is inlined into it. Stepping through
 * them reads only the thread's stack and the code cache, within their bounds. The thread must be the caller's own, or
 * stopped. Nothing here allocates or blocks. */
#ifndef OOMEN_AGENT_HOTSPOT_FRAMES_H
#define OOMEN_AGENT_HOTSPOT_FRAMES_H

#include "agent/hotspot/code.h"
#include "agent/hotspot/threads.h"
#include "agent/os/cpu.h"

enum { INLINED_MAX = 64 };

struct machine_frame {
    blob_ptr blob; /* 0 if interpreted */
    uintptr_t pc, sp, fp;
};

struct java_frame {
    method_ptr method;
    int32_t bci; /* -1 in a native method */
};

struct frame_cursor {
    struct registers next;
    struct stack_bounds bounds;
    bool reached_bottom; /* false if it stopped early, as where a virtual thread's frames go on in the heap */
};

void frames_open(struct vm_lookup *lookup);

/* True if the code that frames_open took for the interpreter is that. */
bool frames_know_interpreter(void);

void frames_start(struct frame_cursor *cursor, thread_ptr thread);

/* For a thread that faulted in Java code while it checked for room on its stack. */
void frames_start_at_overflow(struct frame_cursor *cursor, thread_ptr thread, const struct cpu_fault *fault);

/* Leaf first. False at the end. */
bool frames_next(struct frame_cursor *cursor, struct machine_frame *frame);

/* Equal keys mean equal names and lines, even after code or classes were unloaded and their addresses reused. */
uint64_t frame_key(const struct machine_frame *frame);

/* The method that the frame was made for: the outermost, where others are inlined. */
method_ptr frame_method(const struct machine_frame *frame);

/* Innermost first. Returns how many. */
size_t frame_methods(const struct machine_frame *frame, struct java_frame frames[INLINED_MAX]);

/* The rest of the cursor's stack, as far as it fits. */
size_t frames_decode_all(struct frame_cursor *cursor, struct java_frame *frames, size_t capacity);

/* True for the methods through which a carrier runs a virtual thread. JVMTI ends the thread's stack above them. */
bool frames_enter_virtual_thread(method_ptr method);

/* A local variable slot of an interpreted frame. A long is in the second of its two. */
bool frame_local(const struct frame_cursor *cursor, const struct machine_frame *frame, uint32_t slot, uint64_t *value);

#endif
