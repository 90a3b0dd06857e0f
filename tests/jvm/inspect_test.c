/* `oomen inspect` on a real JVM, on its dump and on the saved graph: the same answers, and the true ones. */
#include "tests/support/browser.h"
#include "tests/support/puppet.h"
#include "tests/support/records.h"

#include <stdlib.h>

/* A string literal is also held by its class's constants, which a dump shows and a walk does not. */
enum { LITERAL_BYTES = 128 };

#define SHOP_NAME "/Zürich 📦</script>"

static struct process *start_and_dump(const char *flags)
{
    struct process *jvm =
        jvm_start(&(struct jvm){.main = "Retainers", .flags = format("-Xmx256m %s", flags), .no_agent = true});
    process_wait_for(jvm, "ready\n");
    puppet_do(jvm, "a.hprof");
    return jvm;
}

/* Anywhere in the tree. */
static const json_t *find_node(const json_t *nodes, const char *field)
{
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        const json_t *found =
            strcmp(json_text_at(node, "field"), field) == 0 ? node : find_node(json_at(node, "children"), field);
        if (found)
            return found;
    }
    return NULL;
}

static double figure_of(const json_t *answer, const char *field, const char *key)
{
    const json_t *node = find_node(json_at(answer, "retained"), field);
    ck_assert_msg(node, "the tree lacks %s: %.2000s", field, json_shown(json_at(answer, "notes")));
    return json_number_at(node, key);
}

static const char *const FIELDS[] = {"static Retainers.SHOPS",         "Retainers$Shop.sessions",
                                     "Retainers$Session.cart",         "static Retainers.ROOMY",
                                     "thread-local Retainers.SCRATCH", "static Retainers$Plugin.TABLE"};

START_TEST(three_sources_give_the_same_true_answer)
{
    const struct process *jvm = start_and_dump("-XX:+UseG1GC");
    process_must("gzip -1 -k a.hprof");
    const json_t *live = oomen_json(format("inspect --json %d", jvm->pid));
    ck_assert_str_eq(json_text_at(live, "verdict.suspects.0.owner.field"), "Retainers$Shop.sessions");
    ck_assert_double_eq(figure_of(live, "Retainers$Shop.sessions", "entries"), 10000);
    ck_assert_double_eq(figure_of(live, "Retainers$Shop.sessions", "instances"), 2);
    ck_assert_double_eq(figure_of(live, "Retainers$Session.cart", "retained_bytes"), 10000 * 1016);
    ck_assert_ptr_nonnull(
        find_node(json_at(find_node(json_at(live, "retained"), "static Retainers.plugin"), "children"), FIELDS[5]));
    const char *const sources[] = {"a.hprof --save a.graph", "a.graph", "a.hprof.gz", "- < <(cat a.hprof.gz)"};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        const json_t *answer = oomen_json(format("inspect --json %s", sources[i]));
        ck_assert_str_eq(json_text_at(answer, "verdict.suspects.0.owner.field"), "Retainers$Shop.sessions");
        for (int field = 0; field < COUNT_OF(FIELDS); field++)
            ASSERT_NEAR(figure_of(answer, FIELDS[field], "retained_bytes"),
                        figure_of(live, FIELDS[field], "retained_bytes"), LITERAL_BYTES);
        ASSERT_LACKS(json_shown(answer), "SECRET");
    }
    ck_assert_int_lt(file_size("a.graph"), file_size("a.hprof") / 10);
    ASSERT_LACKS(process_must("zcat a.graph | tr -d '\\0'")->out, "SECRET");
}
END_TEST

START_TEST(bounds_and_direct_memory_are_read_from_every_source)
{
    struct process *jvm = start_and_dump("");
    puppet_do(jvm, _i ? "linked queue" : "array queue");
    puppet_do(jvm, "b.hprof");
    const char *const sources[] = {format("%d", jvm->pid), "b.hprof --save b.graph", "b.graph"};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        const json_t *answer = oomen_json(format("inspect --json %s", sources[i]));
        ck_assert_str_eq(json_text_at(answer, "verdict.suspects.0.owner.field"), "static Retainers.backlog");
        ASSERT_NEAR(json_number_at(answer, "verdict.suspects.0.owner.bound"), 9000, 9);
        ck_assert_double_eq(json_number_at(json_find(json_at(answer, "holders"), "Retainers.BUFFERS"), "direct_bytes"),
                            6 * MB);
    }
    const char *text = oomen("inspect b.graph")->out;
    ASSERT_HAS(text, "6 MB of that is held by [static Retainers.BUFFERS]");
    ASSERT_HAS(text, " 10,000        -        -  Retainers$Session\n");
}
END_TEST

static const char *const FORMATS[] = {"-XX:-UseCompressedOops",
                                      "-XX:-UseCompressedOops -XX:-UseCompressedClassPointers",
                                      "-XX:ObjectAlignmentInBytes=32", "-XX:+UseCompactObjectHeaders", "-XX:+UseZGC"};

START_TEST(a_dumps_sizes_are_the_jvms_own_in_every_format)
{
    jdk_require(strstr(FORMATS[_i], "Compact") ? 25 : strstr(FORMATS[_i], "ZGC") ? 17 : 8, "such objects");
    const struct process *jvm = start_and_dump(FORMATS[_i]);
    const char *histogram = process_must(format("'%s' %d GC.class_histogram", jdk_tool("jcmd"), jvm->pid))->out;
    const json_t *classes = json_at(oomen_json("inspect --json --under SHOPS a.hprof"), "under.classes");
    const char *line = strstr(histogram, "  Retainers$Session\n");
    ck_assert_ptr_nonnull(line);
    while (line[-1] != ' ')
        line--;
    ck_assert_double_eq(json_number_at(json_find(classes, "Retainers$Session"), "bytes"), strtod(line, NULL));
    const json_t *live = oomen_json(format("inspect --json %d", jvm->pid));
    ASSERT_NEAR(figure_of(oomen_json("inspect --json a.hprof"), FIELDS[0], "retained_bytes"),
                figure_of(live, FIELDS[0], "retained_bytes"), LITERAL_BYTES);
}
END_TEST

START_TEST(questions_about_a_field_and_a_class_are_answered)
{
    const struct process *jvm = start_and_dump("");
    const char *source = _i ? format("%d", jvm->pid) : "a.hprof";
    const json_t *answer =
        oomen_json(format("inspect --json %s --under ' shop.SESSIONS ' --paths-to coupon --values", source));
    ck_assert_double_eq(json_number_at(answer, "under.instances.0.entries"), 8000);
    ASSERT_HAS(json_text_at(answer, "under.instances.0.name"), SHOP_NAME);
    ck_assert_str_eq(json_text_at(answer, "under.instances.1.name"), "/small");
    ck_assert_str_eq(json_text_at(answer, "under.instances.0.key_prefixes.0.prefix"), "SECRET:");
    ck_assert_str_eq(json_text_at(answer, "under.instances.0.key_prefixes.1.prefix"), "guest-");
    ck_assert_str_eq(json_text_at(answer, "under.classes.0.class"), "byte[]");
    ck_assert_double_eq(json_number_at(answer, "paths_to.path_count"), 2);
    ASSERT_HAS(json_shown(json_at(answer, "paths_to")), "{\"path\":[\"static Retainers.ISSUED\"],\"objects\":20}");
    ASSERT_HAS(json_shown(json_at(answer, "paths_to")),
               "\"Retainers$Shop.sessions\",\"Retainers$Session.coupon\"],\"objects\":20}");
    ck_assert_double_eq(
        json_number_at(json_find(json_at(answer, "waste.empty_collections.fields"), "Session.notes"), "count"), 10000);
    ck_assert_str_eq(json_text_at(answer, "waste.oversized_collections.fields.0.field"), "static Retainers.ROOMY");
    if (!_i)
        ASSERT_NEAR(
            json_number_at(json_find(json_at(answer, "waste.duplicate_strings.fields"), "Session.locale"), "count"),
            10000, 1);

    const char *text = oomen(format("inspect %s --values", source))->out;
    ASSERT_HAS(text, "\"" SHOP_NAME "?[2J\", by Retainers$Shop.name");
    ASSERT_LACKS(oomen(format("inspect %s --under sessions", source))->out, "Zürich");
    ASSERT_HAS(oomen(format("inspect %s --under nowhere", source))->err,
               "nothing reachable is held in a field called nowhere");
}
END_TEST

START_TEST(heaps_are_compared_and_reported)
{
    struct process *jvm = start_and_dump("");
    ck_assert_int_eq(oomen(format("inspect %d --quick --save a.graph", jvm->pid))->status, 0);
    puppet_do(jvm, "grow");
    puppet_do(jvm, "b.hprof");
    const json_t *diff = oomen_json("diff --json a.graph b.hprof");
    ck_assert_str_eq(json_text_at(diff, "owners.0.field"), "Retainers$Shop.sessions");
    ck_assert_double_eq(json_number_at(diff, "owners.0.after.entries"), 13000);
    ASSERT_HAS(oomen(format("diff a.hprof %d", jvm->pid))->out, "+3,000  Retainers$Shop.sessions");
    ck_assert_str_eq(oomen("report a.hprof")->out, oomen("inspect a.hprof")->out);
    ASSERT_HAS(oomen("inspect a.graph --save b.hprof")->err, "is a heap dump, and will not be overwritten");
    ASSERT_HAS(oomen("inspect a.graph --values")->err, "holds no values");
}
END_TEST

START_TEST(too_little_memory_gets_the_walk_alone_or_a_refusal)
{
    const struct process *jvm = start_and_dump("");
    const json_t *answer = oomen_json(format("inspect --json --memory 1m %d", jvm->pid));
    ck_assert(json_is_null(json_at(answer, "retained")));
    ASSERT_HAS(json_text_at(answer, "notes.0"),
               "from the walk alone, as with --quick: exact retained sizes need more than the 1 MB");
    ck_assert_str_eq(json_text_at(answer, "verdict.suspects.0.owner.field"), "Retainers$Shop.sessions");
    ASSERT_HAS(oomen("inspect --memory 1m a.hprof")->err, "a.hprof is too large");
}
END_TEST

START_TEST(a_cut_dump_gives_what_is_sound_and_other_files_are_refused)
{
    start_and_dump("");
    process_must("head -c -2000000 a.hprof >cut; gzip -1 <cut >whole.gz; head -c -100 whole.gz >cut.gz; head -c 5000 "
                 "a.hprof >stub; seq 999 >text; touch empty");
    ck_assert_int_eq(oomen("inspect a.hprof --save a.graph")->status, 0);
    process_must("head -c -100 a.graph >cut.graph");
    for (int i = 0; i < 2; i++) {
        const json_t *answer = oomen_json(i ? "inspect --json cut.gz" : "inspect --json cut");
        ASSERT_HAS(json_text_at(answer, "notes.0"), "The dump is cut short after");
        ck_assert_double_gt(json_number_at(answer, "strong_bytes"), 8 * MB);
    }
    const char *const refusals[][2] = {{"stub", "before its first object"},
                                       {"text", "neither a heap dump nor"},
                                       {"empty", "is empty"},
                                       {".", "Is a directory"},
                                       {"missing", "No such file"},
                                       {"cut.graph", "cut short or damaged"},
                                       {"- < <(yes 2>&-)", "standard input is neither"}};
    for (int i = 0; i < COUNT_OF(refusals); i++) {
        const struct process *refused = oomen(format("inspect %s", refusals[i][0]));
        ck_assert_int_eq(refused->status, 1);
        ck_assert_int_eq(text_count(refused->err, "\n"), 1);
        ASSERT_HAS(refused->err, refusals[i][1]);
    }
}
END_TEST

START_TEST(the_page_has_a_tree_and_a_treemap)
{
    if (!browser_is_there())
        test_skip("install chromium and npm");
    start_and_dump("");
    ck_assert_int_eq(oomen("inspect a.hprof --values --html heap.html")->status, 0);
    browser_finish(browser_start("heap_page.js", ""));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("inspect");
    TCase *quick = test_case(suite, "on every JDK", "quick");
    tcase_add_test(quick, three_sources_give_the_same_true_answer);
    tcase_add_loop_test(quick, questions_about_a_field_and_a_class_are_answered, 0, 2);
    TCase *rest = test_case(suite, "the rest", NULL);
    tcase_add_loop_test(rest, a_dumps_sizes_are_the_jvms_own_in_every_format, 0, COUNT_OF(FORMATS));
    tcase_add_loop_test(rest, bounds_and_direct_memory_are_read_from_every_source, 0, 2);
    tcase_add_test(rest, heaps_are_compared_and_reported);
    tcase_add_test(rest, too_little_memory_gets_the_walk_alone_or_a_refusal);
    tcase_add_test(rest, a_cut_dump_gives_what_is_sound_and_other_files_are_refused);
    tcase_add_test(rest, the_page_has_a_tree_and_a_treemap);
    return suite;
}
