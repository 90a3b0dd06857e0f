/* Each of libjvm's statements about its own layout that the agent relies on is made false in turn. */
#include "tests/support/puppet.h"
#include "tests/support/records.h"

#include <stdio.h>

enum { NO_SUCH_NAME = 77 };

/* The JVM must live, and the verdict must be right as far as it goes. Returns the report's notes, or NULL if this JDK
 * has no such name. */
static const char *run_with_lie(const char *name, const char *flags)
{
    const struct jvm lying =
        puppet((struct jvm){.flags = format("-Xmx16m -Xbatch %s", flags),
                            .prelude = format("rm -f run.trace; export JAVA_TOOL_OPTIONS='-agentpath:%s/libskew.so=%s'",
                                              NATIVE_DIR, name)});
    file_write_text("commands", "threads\noverflow\noom\n");
    const struct process *jvm = process_run(format("%s\nexec %s <commands", lying.prelude, jvm_command(&lying)));
    if (jvm->status == NO_SUCH_NAME)
        return NULL;
    ck_assert_msg(jvm->status == 1, "with %s wrong, the JVM's status was %d: %s", name, jvm->status, jvm->out);
    const json_t *verdict = json_at(oomen_json("report --json run.trace"), "verdict");
    const char *suspect = json_shown(json_at(verdict, "suspects.0"));
    ck_assert_msg(strcmp(json_text_at(verdict, "area"), "heap") == 0 && strstr(suspect, "Puppet.leak"),
                  "with %s wrong: %s", name, json_shown(verdict));
    return json_shown(json_at(record_last("run.trace", "jvm"), "notes"));
}

START_TEST(the_part_that_a_lie_breaks_is_the_one_that_turns_off)
{
    static const struct {
        const char *name, *part;
    } lies[] = {{"JVMFlag::_name", "tables"},
                {"PerfMemory::_start", "performance counters"},
                {"Klass::_name", "class metadata"},
                {"Klass::_next_sibling", "class metadata"},
                {"JavaThread::_stack_base", "class metadata"},
                {"ThreadLocalAllocBuffer::_start", "class metadata"},
                {"CollectedHeap::_reserved", "heap spaces"},
                {"G1HeapRegionTable::_length", "heap spaces"},
                {"Klass::_java_mirror", "objects"},
                {"InstanceKlass::_itable_len", "objects"},
                {"Klass::_lh_array_tag_shift", "objects"},
                {"CodeHeap::_segmap", "code cache"},
                {"JavaFrameAnchor::_last_Java_sp", "stack frames"},
                {"nmethod::_scopes_pcs_offset", "stack frames"}};
    jdk_require(11, "allocation sampler to check the frames against");
    const char *notes = run_with_lie(lies[_i].name, "-XX:+UseG1GC");
    ck_assert_ptr_nonnull(notes);
    ASSERT_HAS(notes, format("does not read this JVM's %s", lies[_i].part));
}
END_TEST

/* The names that only one collector reads. */
static const char *const OWN_NAMES[GC_COUNT] = {[GC_SERIAL] =
                                                    "^(Serial|GenColl|DefNew|Tenured|Generation|ContiguousSpace|Space)",
                                                [GC_PARALLEL] = "^(PS|Parallel|MutableSpace)",
                                                [GC_SHENANDOAH] = "^Shenandoah",
                                                [GC_Z] = "^Z"};

/* Every Type::member in the agent's source, with the prefixes that zgc.c adds. */
static char *names_read_under(int gc)
{
    const char *all = "cat '" SOURCE_DIR "'/agent/hotspot/*.c | "
                      "sed 's/NAMED(\"/\"Z/g; s/GLOBAL(\"/\"ZGlobalsForVMStructs::_Z/g' | "
                      "grep -oP '[\"|]\\K\\w+::[\\w:.]+' | sort -u";
    const char *filter = gc == GC_G1 ? format("-v '%s|%s|%s|%s|^X'", OWN_NAMES[GC_SERIAL], OWN_NAMES[GC_PARALLEL],
                                              OWN_NAMES[GC_SHENANDOAH], OWN_NAMES[GC_Z])
                                     : format("'%s'", OWN_NAMES[gc]);
    return format("%s", process_must(format("%s | grep -E %s", all, filter))->out);
}

/* Some lies pass, as they lead to an equal field or to one that this program never makes the agent read. */
START_TEST(no_lie_harms_the_jvm_or_misleads_the_verdict)
{
    jdk_require(11, "allocation sampler to check the frames against");
    const char *flags = jdk_gc_flags(_i);
    int told = 0;
    int caught = 0;
    char *names = names_read_under(_i);
    for (const char *name; (name = strsep(&names, "\n")) && *name;) {
        const char *notes = run_with_lie(name, flags);
        told += notes != NULL;
        caught += notes && strstr(notes, "does not read");
    }
    printf("%s: %d of %d lies turned a part off\n", GC_NAMES[_i], caught, told);
    ck_assert_int_gt(caught, told / 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("self_test");
    tcase_add_loop_test(test_case(suite, "parts", NULL), the_part_that_a_lie_breaks_is_the_one_that_turns_off, 0, 14);
    TCase *sweep = test_case(suite, "sweep", NULL);
    tcase_set_timeout(sweep, 10 * PATIENCE_S); /* it runs over a hundred JVMs */
    tcase_add_loop_test(sweep, no_lie_harms_the_jvm_or_misleads_the_verdict, 0, GC_COUNT);
    return suite;
}
