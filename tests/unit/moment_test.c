#include "collector/moment.h"
#include "tests/support/harness.h"

#include <stdlib.h>

static const uint64_t NOON_US = 1798891200000000; /* 2027-01-02T12:00:00Z */

static const struct {
    const char *text;
    enum moment_base base;
    uint64_t offset_us;
} GOOD[] = {
    {"90s", MOMENT_AFTER_START, 90000000},
    {"90", MOMENT_AFTER_START, 90000000},
    {" 1.5 S\r\n", MOMENT_AFTER_START, 1500000},
    {"250ms", MOMENT_AFTER_START, 250000},
    {"1h30m", MOMENT_AFTER_START, 5400000000},
    {"2 min", MOMENT_AFTER_START, 120000000},
    {"1d", MOMENT_AFTER_START, 86400000000},
    {"-30s", MOMENT_BEFORE_END, 30000000},
    {"End", MOMENT_BEFORE_END, 0},
    {"2027-01-02T12:00:00Z", MOMENT_SINCE_EPOCH, NOON_US},
    {"2027-01-02t12:00z", MOMENT_SINCE_EPOCH, NOON_US},
    {"2027-01-02T13:30:00.25+01:30", MOMENT_SINCE_EPOCH, NOON_US + 250000},
    {"2027-01-02 07:00:00", MOMENT_SINCE_EPOCH, NOON_US},
};

static const char *const BAD[] = {"",
                                  "s",
                                  "-",
                                  "9x",
                                  "1e9",
                                  "0x10",
                                  "nan",
                                  "ended",
                                  "1 2",
                                  "--3s",
                                  "2027-01-02",
                                  "2027-13-02T12:00:00Z",
                                  "99999999999999999999d",
                                  "2027-01-02T12:00:99Z"};

START_TEST(reads_times_as_people_type_them)
{
    setenv("TZ", "EST5", 1);
    struct moment moment;
    ck_assert_msg(moment_parse(GOOD[_i].text, &moment), "%s", GOOD[_i].text);
    ck_assert_int_eq(moment.base, GOOD[_i].base);
    ck_assert_uint_eq(moment.offset_us, GOOD[_i].offset_us);
}
END_TEST

START_TEST(refuses_what_is_no_time)
{
    struct moment moment;
    ck_assert_msg(!moment_parse(BAD[_i], &moment), "%s", BAD[_i]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("moment");
    TCase *tests = test_case(suite, "parsing", NULL);
    tcase_add_loop_test(tests, reads_times_as_people_type_them, 0, COUNT_OF(GOOD));
    tcase_add_loop_test(tests, refuses_what_is_no_time, 0, COUNT_OF(BAD));
    return suite;
}
