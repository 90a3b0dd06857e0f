#include "tests/support/browser.h"

#define SCRIPTS SOURCE_DIR "/tests/browser"

bool browser_is_there(void)
{
    return has_program("chromium") && has_program("node") &&
           file_size(SCRIPTS "/node_modules/playwright-core/package.json") > 0;
}

struct process *browser_start(const char *script, const char *arguments)
{
    return process_start(format("HOME=$PWD exec node '" SCRIPTS "/%s' %s", script, arguments));
}

const struct process *browser_finish(struct process *script)
{
    if (!process_finish_within(script, 2 * PATIENCE_S) || script->status != 0)
        test_fail("%.2500s%.1000s", script->out, script->err);
    return script;
}
