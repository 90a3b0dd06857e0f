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

Suite *test_suite(void)
{
    Suite *suite = suite_create("text");
    tcase_add_test(test_case(suite, "text", NULL), text_is_plain_valid_and_cut_between_characters);
    return suite;
}
