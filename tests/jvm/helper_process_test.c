/* The helper process, with this program in the JVM's place. It is not among the unit tests, as sanitizers cannot follow
 * it. */
#include "agent/os/clock.h"
#include "agent/os/elf_symbols.h"
#include "agent/os/helper_process.h"
#include "tests/support/jvm.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void *fleeting_library;

/* Stands in for libc's, to unload the library at the worst moment. */
int dladdr(const void *address, Dl_info *answer) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    const int found = ((int (*)(const void *, Dl_info *))dlsym(RTLD_NEXT, "dladdr"))(address, answer);
    if (fleeting_library)
        dlclose(fleeting_library);
    return found;
}

/* The JVM unloads a JNI library with its class loader, perhaps just as the recorder names one of its frames. */
START_TEST(a_library_may_be_unloaded_while_its_function_is_named)
{
    void *library = dlopen(NATIVE_DIR "/libleaky.so", RTLD_NOW);
    const uintptr_t function = (uintptr_t)dlsym(library, "Java_MallocLoop_pairs");
    struct name name;
    elf_symbols_name_function(function, name_clear(&name));
    ck_assert_str_eq(name.text, "Java_MallocLoop_pairs");
    fleeting_library = library;
    elf_symbols_name_function(function, name_clear(&name));
    ck_assert_str_eq(name.text, "unknown native code");
}
END_TEST

START_TEST(a_function_is_named_where_no_helper_can_be_started)
{
    const uintptr_t function = (uintptr_t)dlsym(dlopen(NATIVE_DIR "/libleaky.so", RTLD_NOW), "Java_MallocLoop_pairs");
    struct name name;
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    setrlimit(RLIMIT_AS, &(struct rlimit){0, usual.rlim_max});
    const enum helper_outcome outcome = helper_test(NULL, NULL);
    elf_symbols_name_function(function, name_clear(&name));
    setrlimit(RLIMIT_AS, &usual);
    ck_assert_int_eq(outcome, HELPER_NOT_RUN);
    ck_assert_str_eq(name.text, "Java_MallocLoop_pairs");
}
END_TEST

static void look_for_stdout(void *answer)
{
    *(int64_t *)answer = bare_syscall(SYS_fcntl, STDOUT_FILENO, F_GETFD, 0, 0);
}

START_TEST(the_walker_does_not_keep_a_killed_jvms_ports_open)
{
    if (prctl(PR_GET_SECCOMP) != 0 || syscall(SYS_close_range, INT_MAX, INT_MAX, 0) != 0)
        test_skip("close_range is missing, or may be filtered");
    int64_t answer = 0;
    ck_assert_int_eq(helper_test(look_for_stdout, &answer), HELPER_RETURNED);
    ck_assert_int_eq(answer, -EBADF);
    ck_assert_int_ge(fcntl(STDOUT_FILENO, F_GETFD), 0);
}
END_TEST

static void wait_for_release(void *word)
{
    wait_while(word, 0, clock_us() + SECONDS_US(PATIENCE_S));
}

static bool shows_no_memory(pid_t pid)
{
    return strcmp(file_read(format("/proc/%d/statm", pid), NULL), "0 0 0 0 0 0 0\n") == 0;
}

START_TEST(the_walker_adds_nothing_to_the_size_of_the_process_tree)
{
    _Atomic uint32_t is_released = 0;
    struct helper helper;
    ck_assert(helper_start(&helper, wait_for_release, &is_released));
    WAIT_UNTIL(shows_no_memory(helper.pid));
    ck_assert(!shows_no_memory(getpid()));
    ck_assert_str_eq(file_read(format("/proc/%d/cmdline", helper.pid), NULL), "");
    ck_assert_uint_eq(helper.running, 1);
    is_released = 1;
    wake_all(&is_released);
    ck_assert(helper_finish(&helper, clock_us() + SECONDS_US(PATIENCE_S)));
    ck_assert_int_eq(files_matching(format("/proc/%d", helper.pid)), 0);
}
END_TEST

static void announce_and_wait(void *word)
{
    *(_Atomic uint32_t *)word = 1;
    wait_while(word, 1, UINT64_MAX);
}

START_TEST(the_walker_dies_with_the_jvm)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t jvm = fork();
    if (jvm == 0) {
        _Atomic uint32_t is_running = 0;
        struct helper helper;
        const bool has_started = helper_start(&helper, announce_and_wait, &is_running);
        while (has_started && !is_running)
            usleep(1000);
        raise(SIGKILL);
    }
    int status = 0;
    ck_assert_int_eq(waitpid(jvm, &status, 0), jvm);
    WAIT_UNTIL(waitpid(-1, &status, WNOHANG | __WALL) > 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("helper_process");
    TCase *tests = test_case(suite, "helper_process", NULL);
    tcase_add_test(tests, a_library_may_be_unloaded_while_its_function_is_named);
    tcase_add_test(tests, the_walker_does_not_keep_a_killed_jvms_ports_open);
    tcase_add_test(tests, a_function_is_named_where_no_helper_can_be_started);
    tcase_add_test(tests, the_walker_adds_nothing_to_the_size_of_the_process_tree);
    tcase_add_test(tests, the_walker_dies_with_the_jvm);
    return suite;
}
