#include "tests/support/browser.h"

#include <event2/http.h>
#include <unistd.h>

json_t *browser_probe(const char *trace, const char *script_path)
{
    process_must(
        format("'%s' report '%s' --html page.html && (echo '<script>'; cat '%s'; echo '</script>') >>page.html",
               OOMEN_PATH, trace, script_path));
    /* No name resolves, so that the browser's own background services reach nothing either. */
    const struct process *browser =
        process_must(format("HOME=$PWD chromium --headless %s --disable-gpu --disable-background-networking "
                            "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --window-size=1366,768 "
                            "--enable-logging=stderr --dump-dom file://$PWD/page.html",
                            geteuid() == 0 ? "--no-sandbox" : ""));
    const char *title = strstr(browser->out, "<title>");
    if (!title || strstr(browser->err, ":CONSOLE"))
        test_fail("the page did not open cleanly: %s", browser->err);
    title += strlen("<title>");
    return json_loads(evhttp_uridecode(format("%.*s", (int)strcspn(title, "<"), title), 0, NULL), 0, NULL);
}
