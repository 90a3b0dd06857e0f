#include "agent/hotspot/counters.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/vmstructs.h"
#include "agent/os/elf_symbols.h"
#include "agent/os/notes.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The layout of the counters' memory is that of the hsperfdata file, which tools outside the JVM rely on. */
enum {
    PROLOGUE_FIRST_ENTRY = 24,
    PROLOGUE_ENTRY_COUNT = 28,
    ENTRY_NAME = 4,
    ENTRY_DATA = 16,
    ENTRY_HEADER_BYTES = 20,
};

static const char *const counter_names[COUNTER_AGE_0_BYTES] = {
    [COUNTER_YOUNG_PAUSES] = "sun.gc.collector.0.invocations",
    [COUNTER_FULL_PAUSES] = "sun.gc.collector.1.invocations",
    [COUNTER_CYCLE_PAUSES] = "sun.gc.collector.2.invocations",
    [COUNTER_TENURING_THRESHOLD] = "sun.gc.policy.tenuringThreshold",
    [COUNTER_MAX_TENURING_THRESHOLD] = "sun.gc.policy.maxTenuringThreshold",
    [COUNTER_OLD_USED_BYTES] = "sun.gc.generation.1.space.0.used",
    [COUNTER_METASPACE_USED_BYTES] = "sun.gc.metaspace.used",
    [COUNTER_METASPACE_COMMITTED_BYTES] = "sun.gc.metaspace.capacity",
    [COUNTER_CLASS_SPACE_USED_BYTES] = "sun.gc.compressedclassspace.used",
    [COUNTER_CLASS_SPACE_COMMITTED_BYTES] = "sun.gc.compressedclassspace.capacity",
    [COUNTER_TLAB_WORDS] = "sun.gc.tlab.alloc",
    [COUNTER_TLAB_WASTE_WORDS] = "sun.gc.tlab.gcWaste",
    [COUNTER_CLASSES_LOADED] = "java.cls.loadedClasses",
    [COUNTER_SHARED_CLASSES_LOADED] = "java.cls.sharedLoadedClasses",
    [COUNTER_CLASSES_UNLOADED] = "java.cls.unloadedClasses",
    [COUNTER_COMPILATIONS] = "sun.ci.totalCompiles",
    [COUNTER_CAUSE] = "sun.gc.cause",
    [COUNTER_LAST_CAUSE] = "sun.gc.lastCause",
};

static uintptr_t counter_addresses[COUNTER_COUNT];

static void note_counter(const char *name, uintptr_t data)
{
    static const char ages[] = "sun.gc.generation.0.agetable.bytes.";
    if (strncmp(name, ages, sizeof ages - 1) == 0) {
        counter_addresses[COUNTER_AGE_0_BYTES + strtoul(name + sizeof ages - 1, NULL, 10) % HEADER_AGES] = data;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(counter_names); i++)
        if (strcmp(name, counter_names[i]) == 0)
            counter_addresses[i] = data;
}

bool counters_open(void)
{
    const uintptr_t start = vm_static_word(NULL, "PerfMemory::_start");
    const uintptr_t end = vm_static_word(NULL, "PerfMemory::_top");
    uintptr_t entry = start + peek_u32(start + PROLOGUE_FIRST_ENTRY);
    for (uint32_t left = peek_u32(start + PROLOGUE_ENTRY_COUNT); left > 0 && entry + ENTRY_HEADER_BYTES < end; left--) {
        note_counter((const char *)(entry + peek_u32(entry + ENTRY_NAME)), entry + peek_u32(entry + ENTRY_DATA));
        entry += peek_u32(entry);
    }
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        if (counter_addresses[i] && (counter_addresses[i] < start || counter_addresses[i] >= end))
            return false;
    return counter_addresses[COUNTER_CLASSES_LOADED] && counter_addresses[COUNTER_CAUSE];
}

static uintptr_t address_of(enum counter counter)
{
    return hotspot_has(HOTSPOT_COUNTERS) ? counter_addresses[counter] : 0;
}

uint64_t counter_read(enum counter counter)
{
    const uintptr_t address = address_of(counter);
    return address ? peek_word(address) : UNKNOWN;
}

uint64_t counters_tlab_bytes(enum counter counter)
{
    const uint64_t words = counter_read(counter);
    return words == UNKNOWN ? UNKNOWN : words * sizeof(uintptr_t);
}

bool counters_gc_is_idle(void)
{
    const char *cause = (const char *)address_of(COUNTER_CAUSE);
    return cause && strcmp(cause, "No GC") == 0;
}

/* Serial and Parallel have already moved the cause to the other counter when the pause ends. */
const char *counters_gc_cause(void)
{
    return (const char *)address_of(counters_gc_is_idle() ? COUNTER_LAST_CAUSE : COUNTER_CAUSE);
}

static bool cause_begins(const char *words)
{
    const char *cause = counters_gc_cause();
    return cause && strncmp(cause, words, strlen(words)) == 0;
}

bool counters_gc_is_stall(void)
{
    return cause_begins("Allocation Stall") || cause_begins("Allocation Failure");
}

bool counters_gc_was_requested(void)
{
    return cause_begins("System.gc") || cause_begins("Diagnostic Command") || cause_begins("Heap ") ||
           cause_begins("JvmtiEnv") || cause_begins("WhiteBox");
}

bool counters_gc_is_thorough(void)
{
    return counters_gc_is_stall() || counters_gc_was_requested() || cause_begins("Metadata GC Clear Soft");
}

enum symbol {
    USED_WORDS_8,
    USED_WORDS_11,
    USED_WORDS_OF,
    COMMITTED_BYTES_OF_8,
    COMMITTED_BYTES_OF_11,
    COMMITTED_CLASS_WORDS,
    COMMITTED_OTHER_WORDS,
    STACK_OVERFLOWS,
    METASPACE_ERRORS,
    STRING_TABLE,
    STRING_STORAGE,
    STRING_COUNT,
    Z_SOFT_REFERENCES,
    X_SOFT_REFERENCES,
    COMPILER_STATE,
    SYMBOL_COUNT,
};

static struct symbol_query symbols[SYMBOL_COUNT] = {
    [USED_WORDS_8] = {"_ZN12MetaspaceAux11_used_wordsE"},
    [USED_WORDS_11] = {"_ZN14MetaspaceUtils11_used_wordsE"},
    [USED_WORDS_OF] = {"_ZN14MetaspaceUtils10used_wordsEN9Metaspace12MetadataTypeE"},
    [COMMITTED_BYTES_OF_8] = {"_ZN12MetaspaceAux15committed_bytesEN9Metaspace12MetadataTypeE"},
    [COMMITTED_BYTES_OF_11] = {"_ZN14MetaspaceUtils15committed_bytesEN9Metaspace12MetadataTypeE"},
    [COMMITTED_CLASS_WORDS] = {"_ZN9metaspace15RunningCounters21committed_words_classEv"},
    [COMMITTED_OTHER_WORDS] = {"_ZN9metaspace15RunningCounters24committed_words_nonclassEv"},
    [STACK_OVERFLOWS] = {"_ZN10Exceptions22_stack_overflow_errorsE"},
    [METASPACE_ERRORS] = {"_ZN10Exceptions37_out_of_memory_error_metaspace_errorsE"},
    [STRING_TABLE] = {"_ZN11StringTable10_the_tableE"},
    [STRING_STORAGE] = {"_ZN11StringTable12_oop_storageE"},
    /* Three tables each have a variable of this name. The string table's lies beside that table's other variables. */
    [STRING_COUNT] = {"_ZL12_items_count", &symbols[STRING_STORAGE]},
    [Z_SOFT_REFERENCES] = {"_ZN15ZStatReferences5_softE"},
    [X_SOFT_REFERENCES] = {"_ZN15XStatReferences5_softE"},
    [COMPILER_STATE] = {"_ZN13CompileBroker24_should_compile_new_jobsE"},
};

static _Atomic bool symbols_are_open;

void counters_open_symbols(void)
{
    static atomic_flag is_opening = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_opening))
        return;
    if (!elf_symbols_find(vm_library_path(), vm_library_base(), symbols, SYMBOL_COUNT))
        notes_add("libjvm has no symbol table, so metaspace is read only at collections and its warning may be late. "
                  "Interned "
                  "strings are unknown.");
    symbols_are_open = true;
}

static uintptr_t symbol(enum symbol which)
{
    return symbols_are_open ? symbols[which].address : 0;
}

static uint64_t variable_u32(enum symbol which)
{
    const uintptr_t address = symbol(which);
    return address ? peek_u32(address) : UNKNOWN;
}

static uint64_t variable_word(enum symbol which)
{
    const uintptr_t address = symbol(which);
    return address ? peek_word(address) : UNKNOWN;
}

enum metadata_type { CLASS_METADATA, OTHER_METADATA };

/* These functions of libjvm only read a counter: they take no lock and need no JVM thread. Some ignore the type. */
static uint64_t call(enum symbol function, enum metadata_type type)
{
    size_t (*const read)(uint32_t) = (size_t(*)(uint32_t))symbol(function);
    return read ? read(type) : 0;
}

static uint64_t used_bytes_of(enum metadata_type type)
{
    const uintptr_t words = symbol(USED_WORDS_8) ? symbol(USED_WORDS_8) : symbol(USED_WORDS_11);
    if (words)
        return 8 * peek_word(words + sizeof(size_t) * type);
    return symbol(USED_WORDS_OF) ? 8 * call(USED_WORDS_OF, type) : UNKNOWN;
}

static uint64_t committed_bytes_of(enum metadata_type type)
{
    if (symbol(COMMITTED_CLASS_WORDS))
        return 8 * call(type == CLASS_METADATA ? COMMITTED_CLASS_WORDS : COMMITTED_OTHER_WORDS, type);
    const enum symbol function = symbol(COMMITTED_BYTES_OF_8) ? COMMITTED_BYTES_OF_8 : COMMITTED_BYTES_OF_11;
    return symbol(function) ? call(function, type) : UNKNOWN;
}

/* A counter reads 0 until the first collection. */
static uint64_t once_collected(enum counter counter)
{
    return counter_read(COUNTER_METASPACE_USED_BYTES) ? counter_read(counter) : UNKNOWN;
}

struct metaspace_usage counters_metaspace(void)
{
    struct metaspace_usage usage = {
        once_collected(COUNTER_METASPACE_USED_BYTES), once_collected(COUNTER_METASPACE_COMMITTED_BYTES),
        once_collected(COUNTER_CLASS_SPACE_USED_BYTES), once_collected(COUNTER_CLASS_SPACE_COMMITTED_BYTES)};
    if (used_bytes_of(CLASS_METADATA) != UNKNOWN) {
        usage.class_used_bytes = used_bytes_of(CLASS_METADATA);
        usage.used_bytes = usage.class_used_bytes + used_bytes_of(OTHER_METADATA);
    }
    if (committed_bytes_of(CLASS_METADATA) != UNKNOWN) {
        usage.class_committed_bytes = committed_bytes_of(CLASS_METADATA);
        usage.committed_bytes = usage.class_committed_bytes + committed_bytes_of(OTHER_METADATA);
    } else if (usage.committed_bytes != UNKNOWN) {
        usage.class_committed_bytes = most(usage.class_committed_bytes, usage.class_used_bytes);
        usage.committed_bytes = most(usage.committed_bytes, usage.used_bytes);
    }
    return usage;
}

uint64_t counters_stack_overflows(void)
{
    return variable_u32(STACK_OVERFLOWS);
}

uint32_t counters_metaspace_errors(void)
{
    return symbol(METASPACE_ERRORS) ? (uint32_t)variable_u32(METASPACE_ERRORS) : 0;
}

uint64_t counters_interned_strings(void)
{
    if (!jdk.string_count_offset)
        return symbol(STRING_STORAGE) ? variable_word(STRING_COUNT) : UNKNOWN;
    uintptr_t word = 0;
    return symbol(STRING_TABLE) && peek_safely(variable_word(STRING_TABLE) + jdk.string_count_offset, &word)
               ? (uint32_t)word
               : UNKNOWN;
}

/* The first word is the number that the last cycle met. JDK 21 has two ZGCs, of which one stays at 0. */
uint64_t counters_soft_references(void)
{
    return variable_word(Z_SOFT_REFERENCES) + (symbol(X_SOFT_REFERENCES) ? variable_word(X_SOFT_REFERENCES) : 0);
}

bool counters_compiler_is_off(void)
{
    enum { COMPILER_RUNS = 1 };
    /* Without the symbol, only a compiler that has been stopped for good shows: the JVM then clears this flag. */
    return symbol(COMPILER_STATE) ? variable_u32(COMPILER_STATE) != COMPILER_RUNS
                                  : symbols_are_open && !vm_flag_is_on("UseCompiler");
}
