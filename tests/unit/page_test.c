/* The report page in headless Chromium, driven by page_probe.js. */
#include "tests/support/browser.h"
#include "tests/support/simulation.h"

#define AWKWARD "订单📦</script><img src=x onerror=alert(1)><!--"

START_TEST(the_page_shows_the_verdict_and_answers_its_controls)
{
    if (!has_program("chromium")) {
        test_skip("install chromium");
    }
    struct scenario scenario = late_leak(100);
    scenario.leak_class = AWKWARD;
    model_free(simulate(&scenario).model);
    const json_t *seen = browser_probe("run.trace", SOURCE_DIR "/tests/unit/page_probe.js");
    ASSERT_HAS(json_text_at(seen, "verdict"), "heap ran out: a leak");
    ASSERT_HAS(json_text_at(seen, "suspect"), "of " AWKWARD);
    ck_assert(json_is_true(json_at(seen, "isSuspectOnFirstScreen")));
    ck_assert_double_ge(json_number_at(seen, "charts"), 3);
    ASSERT_HAS(json_text_at(seen, "holders"), "60 MBstatic app.Leak.ALL");
    ck_assert_str_eq(json_text_at(seen, "areasAtEnd"), "100 MB of 100 MB");
    ck_assert_str_eq(json_text_at(seen, "areasEarlier"), "40 MB of 100 MB");
    ck_assert(json_is_true(json_at(seen, "needleMovedLeft")));
    ck_assert_str_eq(json_text_at(seen, "live"),
                     "all|app.Main.main:7|app.Leak.add:20|" AWKWARD "|app.Cache.load:10|byte[]");
    ck_assert_str_eq(json_text_at(seen, "matches"), "app.Cache.load:10");
    ck_assert_str_eq(json_text_at(seen, "zoomed"), "all|app.Main.main:7|app.Cache.load:10|byte[]");
    ck_assert_str_eq(json_text_at(seen, "grown"), "all|app.Main.main:7|app.Leak.add:20|" AWKWARD);
    ck_assert_double_eq(json_number_at(seen, "images"), 0);
    ck_assert_double_eq(json_number_at(seen, "requests"), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("page");
    tcase_add_test(test_case(suite, "chromium", NULL), the_page_shows_the_verdict_and_answers_its_controls);
    return suite;
}
