/* Sizes, durations and untrusted names as words. */
#include "model/model.h"
#include "tests/support/harness.h"
#include "tests/support/simulation.h"

START_TEST(text_is_plain_valid_and_cut_between_characters)
{
    ck_assert_str_eq(text_size(1023.9 * 1024).text, "1 MB");
    ck_assert_str_eq(text_size(-6.14 * MEGABYTE).text, "-6.1 MB");
    ck_assert_str_eq(text_duration(3 * DAY_S).text, "3 days");
    ck_assert_str_eq(text_rate(OOMEN__AREA__AREA_HEAP, 40 * MEGABYTE / DAY_S).text, "1.7 MB/h");
    ck_assert_str_eq(text_safe("a\033b\xc2\x9b"
                               "c\xff\xed\xa0\x80\xc0\x80é\xe4\xb8")
                         .text,
                     "a?b?c???é?");
    char small[6];
    struct text text = text_in(small, sizeof small);
    text_add(&text, "a订单b");
    ck_assert_str_eq(small, "a订");
}
END_TEST

START_TEST(counts_have_separators_and_the_right_noun)
{
    ck_assert_str_eq(text_number(1234567).text, "1,234,567");
    ck_assert_str_eq(text_number(-123456).text, "-123,456");
    ck_assert_str_eq(text_amount(OOMEN__AREA__AREA_THREADS, 1).text, "1 thread");
    ck_assert_str_eq(text_amount(OOMEN__AREA__AREA_THREADS, 32765).text, "32,765 threads");
    ck_assert_str_eq(text_rate(OOMEN__AREA__AREA_THREADS, 2.5).text, "2.5 threads/s");
    ck_assert_str_eq(text_cell(OOMEN__AREA__AREA_THREADS, 32765).text, "32,765");
    ck_assert_str_eq(text_cell(OOMEN__AREA__AREA_HEAP, 2 * MEGABYTE).text, "2 MB");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("text");
    tcase_add_test(test_case(suite, "text", NULL), text_is_plain_valid_and_cut_between_characters);
    tcase_add_test(test_case(suite, "counts", NULL), counts_have_separators_and_the_right_noun);
    return suite;
}
