/* The model lives in a JVM that is running out of memory: each of its allocations fails in turn, and it carries on. */
#include "collector/recording.h"
#include "tests/support/harness.h"
#include "tests/support/simulation.h"

#include <stdlib.h>

static bool is_counting;
static long allocations;
static long doomed;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
static const bool OWNS_MALLOC = false;
#else
static const bool OWNS_MALLOC = true;

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator */
void *__libc_malloc(size_t size);
void *__libc_realloc(void *ptr, size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static bool fails(void)
{
    return is_counting && ++allocations == doomed;
}

void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

void *realloc(void *ptr, size_t size)
{
    return fails() ? NULL : __libc_realloc(ptr, size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails() ? NULL : __libc_calloc(nmemb, size);
}
#endif

static bool apply(void *model, const Oomen__Record *record)
{
    is_counting = true;
    model_apply(model, record);
    if (record->body_case == OOMEN__RECORD__BODY_ALERT) {
        char text[512];
        model_say_warning(model, record->alert->area, text, sizeof text);
        Oomen__Checkpoint *checkpoint = model_checkpoint(model, 1000);
        oomen__checkpoint__free_unpacked(checkpoint, NULL);
    }
    is_counting = false;
    return true;
}

START_TEST(one_failed_allocation_does_not_change_the_verdict)
{
    if (!OWNS_MALLOC) {
        test_skip("the sanitizer owns malloc");
    }
    struct scenario scenario = late_leak(100);
    scenario.tick_s = 3;
    model_free(simulate(&scenario).model);
    struct recording *recording = recording_open("run.trace");
    int leaks = 0;
    do {
        doomed++;
        allocations = 0;
        struct model *model = model_new();
        recording_visit(recording, apply, model);
        Oomen__Verdict *verdict = model_verdict(model, false);
        ck_assert_uint_le(model_dropped(model), 30);
        leaks += verdict->pattern == OOMEN__PATTERN__PATTERN_LEAK;
        model_verdict_free(verdict);
        model_free(model);
    } while (allocations >= doomed);
    ck_assert_int_gt(doomed, 1000);
    ck_assert_int_eq(leaks, doomed);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("starved model");
    tcase_add_test(test_case(suite, "allocations", NULL), one_failed_allocation_does_not_change_the_verdict);
    return suite;
}
