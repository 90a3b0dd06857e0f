/* What every test program shares. It defines test_suite(), and gets its main() from here.
 *
 * Each test runs in a process of its own, in a new empty directory that is kept only if it fails. Whatever it starts
 * is killed when it ends, and what it allocates through these helpers need not be freed. Benchmarks have their own
 * main(), and may use every helper after scratch_enter(). */
#ifndef OOMEN_TESTS_SUPPORT_HARNESS_H
#define OOMEN_TESTS_SUPPORT_HARNESS_H

#include <check.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

Suite *test_suite(void);

/* A new case in the suite. Tag it "quick" to have it run on every JDK in CI; tags may be NULL. */
TCase *test_case(Suite *suite, const char *name, const char *tags);

/* Ends the test as skipped, and says why. */
_Noreturn void test_skip(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* Fails the test, or ends the benchmark. */
_Noreturn void test_fail(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* How often to repeat a survival test: `usual`, or `long_form` when OOMEN_TEST_LONG is set. */
int test_rounds(int usual, int long_form);

/* Moves into a new empty directory, and removes it again. */
void scratch_enter(void);
void scratch_leave(void);

char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* The whole file with a terminator after it; "" if there is none. size_bytes may be NULL. */
char *file_read(const char *path, size_t *size_bytes);
void file_write(const char *path, const void *data, size_t size_bytes);
void file_write_text(const char *path, const char *text);

/* -1 if there is no such file. */
int64_t file_size(const char *path);

/* How many paths match a glob pattern, and the first of them or NULL. */
int files_matching(const char *pattern);
const char *file_matching(const char *pattern);

int text_count(const char *text, const char *part);

/* The next of a seeded sequence, below bound. */
uint64_t random_below(uint64_t *seed, uint64_t bound);

double now_s(void);
void sleep_ms(unsigned milliseconds);

/* Long enough that only a fault, and never a busy machine, reaches it. */
enum { PATIENCE_S = 90 };

#define WAIT_UNTIL(condition)                                                                                          \
    for (const double give_up_s = now_s() + PATIENCE_S; !(condition); sleep_ms(10))                                    \
        if (now_s() > give_up_s)                                                                                       \
    test_fail("%s:%d: waited in vain for %s", __FILE__, __LINE__, #condition)

#define ASSERT_HAS(text, part) assert_presence(text, part, true, __FILE__, __LINE__)
#define ASSERT_LACKS(text, part) assert_presence(text, part, false, __FILE__, __LINE__)

void assert_presence(const char *text, const char *part, bool is_wanted, const char *file, int line);

#endif
