#include "agent/probes/jvm_mallocs.h"

#include "agent/hotspot/vmstructs.h"
#include "agent/os/cpu.h"
#include "agent/os/elf_symbols.h"
#include "agent/os/library.h"
#include "agent/os/numbers.h"
#include "agent/os/peek.h"

#include <ctype.h>
#include <string.h>

enum { FRAMES_MAX = 96 };

/* How the names of HotSpot's classes and plain functions begin. The compiler and the collectors call code of every
 * other kind, so it is the innermost that counts. */
static const struct {
    const char *beginning;
    enum native_kind kind;
} NAMES[] = {
    {"JNIHandle", NATIVE_JVM_JNI},
    {"jni_", NATIVE_JVM_JNI},
    {"SymbolTable", NATIVE_JVM_SYMBOLS},
    {"StringTable", NATIVE_JVM_STRINGS},
    {"ClassFileParser", NATIVE_JVM_CLASSES},
    {"ClassLoaderData", NATIVE_JVM_CLASSES},
    {"SystemDictionary", NATIVE_JVM_CLASSES},
    {"JVM_StartThread", NATIVE_JVM_THREADS},
    {"attach_current_thread", NATIVE_JVM_THREADS},
    {"CompileBroker", NATIVE_JVM_COMPILER},
    {"Compilation", NATIVE_JVM_COMPILER},
    {"C2Compiler", NATIVE_JVM_COMPILER},
    {"G1", NATIVE_JVM_COLLECTOR},
    {"ZBarrier", NATIVE_JVM_COLLECTOR},
    {"ZPage", NATIVE_JVM_COLLECTOR},
    {"XPage", NATIVE_JVM_COLLECTOR},
    {"Shenandoah", NATIVE_JVM_COLLECTOR},
    {"ParallelScavengeHeap", NATIVE_JVM_COLLECTOR},
    {"GenCollectedHeap", NATIVE_JVM_COLLECTOR},
    {"SerialHeap", NATIVE_JVM_COLLECTOR},
    {"ConcurrentGCThread", NATIVE_JVM_COLLECTOR},
    {"WorkerThread", NATIVE_JVM_COLLECTOR},
    {"GangWorker", NATIVE_JVM_COLLECTOR},
    {"GCTaskThread", NATIVE_JVM_COLLECTOR},
};

static struct {
    struct loaded_library libjvm;
    struct sorted_functions functions;
} self;

/* A C++ symbol has letters for its scope, then the length of its class's name or its own, and then that name. */
static uint8_t kind_of_symbol(const char *symbol)
{
    const char *name = symbol;
    if (strncmp(name, "_Z", 2) == 0)
        for (name += 2 + strspn(name + 2, "NKL"); isdigit((unsigned char)*name);)
            name++;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (*name == *NAMES[i].beginning && strncmp(name, NAMES[i].beginning, strlen(NAMES[i].beginning)) == 0)
            return (uint8_t)NAMES[i].kind;
    return 0;
}

void jvm_mallocs_open(void)
{
    if (library_holding((const void *)vm_library_base(), &self.libjvm))
        elf_symbols_sort(self.libjvm.path, self.libjvm.base, kind_of_symbol, &self.functions);
}

enum native_kind jvm_mallocs_kind(uintptr_t frame, uintptr_t stack_high)
{
    /* A frame pointer points to the caller's, and then comes the address to return to. */
    for (size_t depth = 0; depth < FRAMES_MAX && frame <= stack_high - 2 * sizeof frame; depth++) {
        const uintptr_t code = cpu_plain_return_address(peek_word(frame + sizeof frame)) - 1;
        if (code < self.libjvm.base || code >= self.libjvm.end)
            break;
        const uint8_t kind = elf_symbols_sort_at(&self.functions, code - self.libjvm.base);
        if (kind)
            return (enum native_kind)kind;
        const uintptr_t next = peek_word(frame);
        if (next <= frame || next % sizeof frame != 0)
            break;
        frame = next;
    }
    return NATIVE_JVM_OTHER;
}
