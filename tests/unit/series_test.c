/* A level's history in a fixed number of points. */
#include "model/store/series.h"
#include "tests/support/harness.h"

START_TEST(a_series_keeps_its_extremes_and_spreads_with_age)
{
    enum { ADDED = 200000 };
    Oomen__Series series = OOMEN__SERIES__INIT;
    for (int i = 0; i < ADDED; i++) {
        ck_assert(series_add(&series, SERIES_FINE_POINTS, i, i == 777 ? 5 : i == 4242 ? 9999999 : 100 + i));
    }
    ck_assert(series_is_sound(&series));
    ck_assert_double_eq(series_lowest_since(&series, 0), 5);
    ck_assert_double_eq(series_highest(&series, 0, ADDED).value, 9999999);
    for (size_t i = 1; i < series_count(&series); i++) {
        const double at_s = series_point(&series, i - 1).at_s;
        ck_assert_double_le(series_point(&series, i).at_s - at_s, 1 + (ADDED - at_s) / 4);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("series");
    tcase_add_test(test_case(suite, "series", NULL), a_series_keeps_its_extremes_and_spreads_with_age);
    return suite;
}
