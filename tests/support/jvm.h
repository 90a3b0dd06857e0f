/* Real JVMs for tests, from the JDK in OOMEN_TEST_JDK, or else the one that the build found. */
#ifndef OOMEN_TESTS_SUPPORT_JVM_H
#define OOMEN_TESTS_SUPPORT_JVM_H

#include "tests/support/process.h"

/* Where the libraries made from tests/native/ are. Every JVM has it as its java.library.path. */
#define NATIVE_DIR BUILD_DIR "/tests/native"

/* Every field but main may be left out. bash reads the flags, the arguments and the prelude. */
struct jvm {
    const char *main;
    const char *sources;       /* glob patterns under tests/; java/MAIN.java by default */
    const char *compile_flags; /* for javac */
    const char *classpath;     /* jars; the test is skipped if one is missing */
    const char *flags;
    const char *options; /* the agent's; file=run.trace by default, and "" for none */
    const char *arguments;
    const char *prelude; /* such as "ulimit -v 4000000" or "export A=b" */
    bool no_agent;
};

/* Compiles the sources unless the build folder has them from an earlier run, and returns the whole class path. */
const char *jvm_compile(const struct jvm *jvm);

/* The command line, without the prelude. */
const char *jvm_command(const struct jvm *jvm);

struct process *jvm_start(const struct jvm *jvm);

/* Runs it to its end, and fails if the JVM crashed. */
struct process *jvm_run(const struct jvm *jvm);

/* The path of java, jcmd and so on. */
const char *jdk_tool(const char *name);

/* 8, 11, 17 and so on. */
int jdk_version(void);

/* Skips the test on an older JDK. */
void jdk_require(int version, const char *for_what);

/* The C library's own malloc, jemalloc and tcmalloc. The prelude skips the test if that one is not installed. */
enum { ALLOCATOR_COUNT = 3 };
const char *allocator_prelude(int allocator);

/* The collectors by the names that reports use: Serial, Parallel, G1, Shenandoah and ZGC. For tcase_add_loop_test. */
enum { GC_SERIAL, GC_PARALLEL, GC_G1, GC_SHENANDOAH, GC_Z, GC_COUNT };
extern const char *const GC_NAMES[GC_COUNT];

bool jdk_has_gc(int gc);

/* The flags that choose the collector. Skips the test if this JDK lacks it. */
const char *jdk_gc_flags(int gc);

#endif
