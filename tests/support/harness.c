#include "tests/support/harness.h"

#include <ftw.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { TEST_TIMEOUT_S = 2 * PATIENCE_S, SHOWN_BYTES = 3000 };

static char *scratch;
static bool is_in_test;

static char *format_list(const char *pattern, va_list arguments)
{
    char *text;
    if (vasprintf(&text, pattern, arguments) < 0)
        abort();
    return text;
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = format_list(pattern, arguments);
    va_end(arguments);
    return text;
}

void test_fail(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = format_list(pattern, arguments);
    va_end(arguments);
    if (is_in_test)
        ck_abort_msg("%.*s\n(files kept in %s)", SHOWN_BYTES, text, scratch);
    fprintf(stderr, "%s\n", text);
    exit(EXIT_FAILURE);
}

/* tests/run.sh counts these lines. */
void test_skip(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    printf("skipped %s: %s\n", is_in_test ? tcase_name() : "benchmark", format_list(pattern, arguments));
    va_end(arguments);
    scratch_leave();
    exit(EXIT_SUCCESS);
}

int test_rounds(int usual, int long_form)
{
    return getenv("OOMEN_TEST_LONG") ? long_form : usual;
}

void scratch_enter(void)
{
    scratch = mkdtemp(format("%s/oomen-test-XXXXXX", P_tmpdir));
    if (!scratch || chdir(scratch) != 0)
        test_fail("cannot make a directory in %s", P_tmpdir);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void scratch_leave(void)
{
    if (scratch)
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void enter_test(void)
{
    is_in_test = true;
    scratch_enter();
}

TCase *test_case(Suite *suite, const char *name, const char *tags)
{
    TCase *added = tcase_create(name);
    tcase_set_tags(added, tags);
    tcase_set_timeout(added, TEST_TIMEOUT_S * test_rounds(1, 40));
    tcase_add_checked_fixture(added, enter_test, scratch_leave);
    suite_add_tcase(suite, added);
    return added;
}

char *file_read(const char *path, size_t *size_bytes)
{
    char *data;
    size_t size;
    FILE *copy = open_memstream(&data, &size);
    FILE *file = fopen(path, "re");
    char block[BUFSIZ];
    for (size_t got; file && (got = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, got, copy);
    if (file)
        fclose(file);
    fclose(copy);
    if (size_bytes)
        *size_bytes = size;
    return data;
}

void file_write(const char *path, const void *data, size_t size_bytes)
{
    FILE *file = fopen(path, "we");
    if (!file || fwrite(data, 1, size_bytes, file) != size_bytes || fclose(file) != 0)
        test_fail("cannot write %s", path);
}

void file_write_text(const char *path, const char *text)
{
    file_write(path, text, strlen(text));
}

int64_t file_size(const char *path)
{
    struct stat file;
    return path && stat(path, &file) == 0 ? file.st_size : -1;
}

int files_matching(const char *pattern)
{
    glob_t found;
    const int count = glob(pattern, 0, NULL, &found) == 0 ? (int)found.gl_pathc : 0;
    globfree(&found);
    return count;
}

const char *file_matching(const char *pattern)
{
    glob_t found;
    const char *first = glob(pattern, 0, NULL, &found) == 0 ? format("%s", found.gl_pathv[0]) : NULL;
    globfree(&found);
    return first;
}

int text_count(const char *text, const char *part)
{
    int count = 0;
    for (const char *found = text; (found = strstr(found, part)); found += strlen(part))
        count++;
    return count;
}

/* Knuth's MMIX generator, of which the high bits are the good ones. */
uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (*seed >> 24) % bound;
}

double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void sleep_ms(unsigned milliseconds)
{
    usleep(milliseconds * 1000);
}

void assert_presence(const char *text, const char *part, bool is_wanted, const char *file, int line)
{
    if (!text || (strstr(text, part) != NULL) != is_wanted)
        test_fail("%s:%d: \"%s\" should%s be in:\n%s", file, line, part, is_wanted ? "" : " not", text ? text : "NULL");
}
