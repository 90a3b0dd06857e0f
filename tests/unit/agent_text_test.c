/* The text that the agent takes in: its options, and the JVM's names. */
#include "agent/base/names.h"
#include "agent/options.h"
#include "tests/support/harness.h"

static const char *complaints = "";

static void collect(const char *line)
{
    complaints = format("%s%s\n", complaints, line);
}

static struct options options;

START_TEST(no_options_are_the_defaults)
{
    options_parse(_i ? " , ," : NULL, &options, collect);
    ck_assert_str_eq(complaints, "");
    ck_assert_uint_eq(options.maxsize_bytes, 64 << 20);
    ck_assert(options.samples && options.holders && options.internals && !*options.file && !options.interval_bytes);
}
END_TEST

START_TEST(case_spaces_and_line_ends_do_not_matter)
{
    options_parse("FILE= /données/a b=c.trace ,Limit=2G, interval = 512K,holders=OFF\r\n", &options, collect);
    ck_assert_str_eq(complaints, "");
    ck_assert_str_eq(options.file, "/données/a b=c.trace");
    ck_assert_uint_eq(options.limit_bytes, 2ULL << 30);
    ck_assert_uint_eq(options.interval_bytes, 512 << 10);
    ck_assert(!options.holders);
}
END_TEST

START_TEST(a_wrong_option_is_named_and_the_others_hold)
{
    const char *const wrong[][2] = {{"colour=red", "unknown option 'colour': the options are file,"},
                                    {"limit=12", "limit=12: it takes a size of at least 1m"},
                                    {"interval=sometimes", "it takes auto, off or a size"},
                                    {"holders", "holders=: it takes auto or off"},
                                    {"limit=99999999999999999999g", "wrong option limit="},
                                    {format("file=%05000d", 1), "it takes a path"}};
    options_parse(format("service=shop,%s,internals=off", wrong[_i][0]), &options, collect);
    ck_assert_int_eq(text_count(complaints, "\n"), 1);
    ASSERT_HAS(complaints, wrong[_i][1]);
    ck_assert_str_eq(options.service, "shop");
    ck_assert(!options.internals && options.holders && options.samples && !options.limit_bytes && !*options.file);
}
END_TEST

START_TEST(too_small_a_trace_gets_the_smallest)
{
    options_parse("maxsize=4k", &options, collect);
    ASSERT_HAS(complaints, "from 128k");
    ck_assert_uint_eq(options.maxsize_bytes, 128 << 10);
}
END_TEST

START_TEST(classes_read_as_in_java_source)
{
    static const char *const pairs[][2] = {
        {"java/util/HashMap$Node", "java.util.HashMap$Node"},
        {"[[Ljava/lang/String;", "java.lang.String[][]"},
        {"[B", "byte[]"},
        {"B", "B"},
        {"LA;", "A"},
        {"La/B$$Lambda.0x00007f12;", "a.B$$Lambda"},
        {"a/B$$Lambda$3+0x0800", "a.B$$Lambda$3"},
        {"a/B$$Lambda$3/1234", "a.B$$Lambda$3"},
        {"\xed\xa0\xbd\xed\xb3\xa6\xc3\xa9", "📦é"},
        {"a\xc0\x80\xed\xa0\xbd.\xff\xe2\x82", "a\uFFFD\uFFFD.\uFFFD\uFFFD"},
    };
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        struct name name;
        name_add_class(name_clear(&name), raw_text_of(pairs[i][0]));
        ck_assert_str_eq(name.text, pairs[i][1]);
    }
}
END_TEST

START_TEST(frames_have_lines_and_long_names_are_cut_at_a_character)
{
    struct name name;
    name_add_member(name_clear(&name), raw_text_of("a/B"), raw_text_of("<init>"), 1020);
    ck_assert_str_eq(name.text, "a.B.<init>:1020");
    name_fold_digits(&name);
    ck_assert_str_eq(name.text, "a.B.<init>:N");
    name_clear(&name);
    for (int i = 0; i < NAME_BYTES; i++)
        name_add(&name, "订");
    ck_assert_uint_eq(strlen(name.text), (NAME_BYTES - 1) / 3 * 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("agent text");
    TCase *all = test_case(suite, "options and names", NULL);
    tcase_add_loop_test(all, no_options_are_the_defaults, 0, 2);
    tcase_add_test(all, case_spaces_and_line_ends_do_not_matter);
    tcase_add_loop_test(all, a_wrong_option_is_named_and_the_others_hold, 0, 6);
    tcase_add_test(all, too_small_a_trace_gets_the_smallest);
    tcase_add_test(all, classes_read_as_in_java_source);
    tcase_add_test(all, frames_have_lines_and_long_names_are_cut_at_a_character);
    return suite;
}
