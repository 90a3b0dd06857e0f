#include "agent/os/unwinder.h"

#include "agent/os/imports.h"
#include "agent/os/notes.h"

#include "agent/os/cpu.h"
#include "agent/os/numbers.h"
#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The largest cursor that any libunwind.so.8 has had. */
enum { CURSOR_WORDS = 4096, OWN_FRAMES_MAX = 8 };

static const char LIBRARY_NAME[] = "libunwind.so.8";

static struct {
    int (*start)(uint64_t *cursor, ucontext_t *context);
    int (*step)(uint64_t *cursor);
    int (*get_register)(uint64_t *cursor, int number, uint64_t *value);
    code_test *is_java_code;
    _Atomic bool is_open;
} unwind;

/* libunwind asks mincore whether an address is mapped, and systemd's @system-service kills a process for that call.
 * msync answers the same question. */
static int check_mapping(void *address, size_t size_bytes, unsigned char *pages)
{
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    memset(pages, 1, (size_bytes + page_bytes - 1) / page_bytes);
    return msync(address, size_bytes, MS_ASYNC);
}

static bool is_libunwind(const char *file_name)
{
    return strncmp(file_name, LIBRARY_NAME, strlen(LIBRARY_NAME)) == 0;
}

void unwinder_open(code_test *is_java_code)
{
    unwind.is_java_code = is_java_code;
    void *library = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
    if (library && imports_hook(is_libunwind, &(struct import_hook){"mincore", (import_fn *)check_mapping}, 1)) {
        *(void **)&unwind.start = dlsym(library, CPU_LIBUNWIND_PREFIX "init_local");
        *(void **)&unwind.step = dlsym(library, CPU_LIBUNWIND_PREFIX "step");
        *(void **)&unwind.get_register = dlsym(library, CPU_LIBUNWIND_PREFIX "get_reg");
    }
    unwind.is_open = unwind.start && unwind.step && unwind.get_register && is_java_code;
    if (!library)
        notes_add("libunwind.so.8 is not installed, so a native stack has only the function that called malloc.");
    uintptr_t frames[2];
    unwinder_frames((uintptr_t)__builtin_return_address(0), frames, COUNT_OF(frames));
}

/* Adds the frames below the caller's, which is the first. One thread at a time. */
static size_t unwind_past(uintptr_t caller, uintptr_t *frames, size_t capacity)
{
    size_t count = 1;
    static ucontext_t context;
    static uint64_t cursor[CURSOR_WORDS];
    cpu_capture_context(&context);
    if (unwind.start(cursor, &context) != 0)
        return count;
    bool is_past_caller = false;
    for (size_t steps = 0; count < capacity && (is_past_caller || steps < OWN_FRAMES_MAX); steps++) {
        uint64_t address = 0;
        if (unwind.step(cursor) <= 0 || unwind.get_register(cursor, CPU_LIBUNWIND_IP_REGISTER, &address) != 0 ||
            !(address = cpu_plain_return_address(address)) || unwind.is_java_code(address))
            break;
        if (is_past_caller)
            frames[count++] = address - 1;
        is_past_caller |= address == caller;
    }
    return count;
}

size_t unwinder_frames(uintptr_t caller, uintptr_t *frames, size_t capacity)
{
    /* libunwind asks for the loader's lock while it holds its own, and a library may call malloc while it holds the
     * loader's. So no thread waits for one that is unwinding. */
    static atomic_flag is_busy = ATOMIC_FLAG_INIT;
    if (unwind.is_java_code && unwind.is_java_code(caller))
        return 0;
    frames[0] = caller - 1; /* a return address may lie just past the end of its function */
    if (!unwind.is_open || atomic_flag_test_and_set(&is_busy))
        return 1;
    const size_t count = unwind_past(caller, frames, capacity);
    atomic_flag_clear(&is_busy);
    return count;
}
