#include "tests/support/jvm.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

const char *const GC_NAMES[GC_COUNT] = {"Serial", "Parallel", "G1", "Shenandoah", "ZGC"};

static const char *const GC_FLAGS[GC_COUNT] = {
    "-XX:+UseSerialGC",
    "-XX:+UseParallelGC",
    "-XX:+UseG1GC",
    "-XX:+UnlockExperimentalVMOptions -XX:+UseShenandoahGC",
    "-XX:+UnlockExperimentalVMOptions -XX:+UseZGC",
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *jdk_home(void)
{
    const char *home = getenv("OOMEN_TEST_JDK");
    return home && *home ? home : DEFAULT_JDK;
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return XXH64(text, strlen(text), seed);
}

/* Where what has been learnt about this JDK, or compiled by it, is kept between runs. */
static const char *cache_path(const char *name)
{
    return format("%s/java/%016" PRIx64 "/%s", BUILD_DIR, hash_text(jdk_home(), 0), name);
}

/* The cached output of a command, with its status. */
static const char *ask_once(const char *name, const char *command)
{
    const char *path = cache_path(name);
    if (file_size(path) <= 0)
        process_must(format("mkdir -p '%s' && { %s; echo \"status $?\"; } >'%s'.$$ 2>&1; mv '%s'.$$ '%s'",
                            cache_path(""), command, path, path, path));
    return file_read(path, NULL);
}

const char *jdk_tool(const char *name)
{
    return format("%s/bin/%s", jdk_home(), name);
}

int jdk_version(void)
{
    const char *text = ask_once("version", format("'%s' -version", jdk_tool("java")));
    const char *quote = strchr(text, '"');
    if (!quote)
        test_fail("%s is no JDK: %s", jdk_home(), text);
    return (int)strtol(quote + (strncmp(quote, "\"1.", 3) == 0 ? 3 : 1), NULL, 10);
}

void jdk_require(int version, const char *for_what)
{
    if (jdk_version() < version)
        test_skip("JDK %d has no %s", jdk_version(), for_what);
}

bool jdk_has_gc(int gc)
{
    return strstr(ask_once(GC_NAMES[gc], format("'%s' %s -Xmx64m -version", jdk_tool("java"), GC_FLAGS[gc])),
                  "status 0") != NULL;
}

const char *jdk_gc_flags(int gc)
{
    if (!jdk_has_gc(gc))
        test_skip("this JDK %d has no %s", jdk_version(), GC_NAMES[gc]);
    return GC_FLAGS[gc];
}

const char *jvm_compile(const struct jvm *jvm)
{
    char *jars = format("%s", or_empty(jvm->classpath));
    for (const char *jar; (jar = strsep(&jars, ":"));)
        if (*jar && !file_matching(jar))
            test_skip("%s is not installed", jar);

    uint64_t hash = hash_text(or_empty(jvm->compile_flags), 0);
    const char *files = "";
    char *patterns = jvm->sources ? format("%s", jvm->sources) : format("java/%s.java", jvm->main);
    for (const char *pattern; (pattern = strsep(&patterns, " "));) {
        glob_t found;
        if (glob(format("%s/tests/%s", SOURCE_DIR, pattern), 0, NULL, &found) != 0)
            test_fail("there is no tests/%s", pattern);
        for (size_t i = 0; i < found.gl_pathc; i++) {
            hash = hash_text(file_read(found.gl_pathv[i], NULL), hash);
            files = format("%s '%s'", files, found.gl_pathv[i]);
        }
        globfree(&found);
    }

    /* Renamed into place, as another test program may be compiling the same sources. */
    const char *classes = cache_path(format("%016" PRIx64, hash));
    if (access(classes, F_OK) != 0)
        process_must(format("out='%s'.$$; mkdir -p \"$out\" && LC_ALL=C.UTF-8 '%s' -J-XX:TieredStopAtLevel=1 "
                            "-J-XX:+UseSerialGC -g -nowarn -proc:none -encoding UTF-8 %s -cp '%s' -d \"$out\" %s && "
                            "{ mv -T \"$out\" '%s' || rm -r \"$out\"; }",
                            classes, jdk_tool("javac"), or_empty(jvm->compile_flags),
                            jvm->classpath ? jvm->classpath : ".", files, classes));
    return jvm->classpath && *jvm->classpath ? format("%s:%s", classes, jvm->classpath) : classes;
}

const char *jvm_command(const struct jvm *jvm)
{
    const char *options = jvm->options ? jvm->options : "file=run.trace";
    const char *agent = jvm->no_agent ? "" : format("'-agentpath:%s%s%s'", AGENT_PATH, *options ? "=" : "", options);
    return format("'%s' %s '-Djava.library.path=%s' %s -cp '%s' %s %s", jdk_tool("java"), agent, NATIVE_DIR,
                  or_empty(jvm->flags), jvm_compile(jvm), jvm->main, or_empty(jvm->arguments));
}

const char *allocator_prelude(int allocator)
{
    static const char *const files[ALLOCATOR_COUNT] = {NULL, "libjemalloc.so.2", "libtcmalloc_minimal.so.4"};
    if (!files[allocator])
        return "";
    const char *path = file_matching(format("/usr/lib/*/%s", files[allocator]));
    if (!path)
        test_skip("%s is not installed", files[allocator]);
    return format("export LD_PRELOAD=%s", path);
}

struct process *jvm_start(const struct jvm *jvm)
{
    return process_start(format("%s\nexec %s", or_empty(jvm->prelude), jvm_command(jvm)));
}

struct process *jvm_run(const struct jvm *jvm)
{
    struct process *process = process_finish(jvm_start(jvm));
    const char *crash = format("hs_err_pid%d.log", (int)process->pid);
    if (file_size(crash) >= 0 && !strstr(or_empty(jvm->flags), "CrashOnOutOfMemoryError"))
        test_fail("the JVM crashed: %s", file_read(crash, NULL));
    return process;
}
