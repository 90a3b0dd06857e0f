#include "tests/support/harness.h"

#include <stdio.h>
#include <stdlib.h>

/* The helpers hand out memory that lives until the test's process ends. The fuzzers look for the product's leaks. */
__attribute__((visibility("default"))) const char *__asan_default_options(void); // NOLINT(*-reserved-identifier)
const char *__asan_default_options(void)                                         // NOLINT(*-reserved-identifier)
{
    return "detect_leaks=0";
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    unsetenv("JAVA_TOOL_OPTIONS");
    check_set_max_msg_size(16384);
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
