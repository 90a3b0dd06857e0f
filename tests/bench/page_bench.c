/* How long the report page of a full trace takes in a new headless Chromium, from navigation to its first layout.
 * Usage: ./build.sh bench page [TRACE]. Without a trace it uses a busy JVM's, stretched to 64 MB, and one with as many
 * sites as a segment holds. */
#include "tests/support/browser.h"
#include "tests/support/shapes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 5 };

static void measure(const char *title, const char *trace)
{
    process_must(format("'%s' report '%s' --html page.html", OOMEN_PATH, trace));
    double least_ms = INFINITY;
    double most_ms = 0;
    double moved_ms = 0;
    for (int run = 0; run < RUNS; run++) {
        const json_t *seen = json_loads(browser_finish(browser_start("time_page.js", "page.html"))->out, 0, NULL);
        least_ms = fmin(least_ms, json_number_at(seen, "openedMs"));
        most_ms = fmax(most_ms, json_number_at(seen, "openedMs"));
        moved_ms = fmax(moved_ms, json_number_at(seen, "movedMs"));
    }
    printf("%-28s a page of %.1f MB opens in %.0f to %.0f ms; the cursor moves in at most %.0f ms\n", title,
           (double)file_size("page.html") / (1 << 20), least_ms, most_ms, moved_ms);
}

int main(int argc, char **argv)
{
    const char *trace = argc > 1 ? realpath(argv[1], NULL) : NULL;
    if (argc > 1 && !trace)
        test_fail("there is no %s", argv[1]);
    scratch_enter();
    if (!browser_is_there()) {
        printf("skipped: install chromium and npm\n");
    } else if (trace) {
        measure(argv[1], trace);
    } else {
        shape_stretch(shape_record_jvm(), "full.trace", 64 << 20);
        measure("64 MB of a busy JVM:", "full.trace");
        shape_write("sites.trace", (struct shape){.sites = 4000, .frames = 100, .name_bytes = 80});
        measure("4,000 sites of 100 frames:", "sites.trace");
    }
    scratch_leave();
    return EXIT_SUCCESS;
}
