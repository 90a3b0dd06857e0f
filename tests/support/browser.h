/* Scripts in tests/browser/, which drive headless Chromium through Playwright. */
#ifndef OOMEN_TESTS_SUPPORT_BROWSER_H
#define OOMEN_TESTS_SUPPORT_BROWSER_H

#include "tests/support/process.h"

/* False without Chromium, Node.js or the scripts' packages, which `./build.sh test` installs. */
bool browser_is_there(void);

/* Starts a script in the working directory. bash reads the arguments. */
struct process *browser_start(const char *script, const char *arguments);

/* Waits for its end, and fails with its output unless it succeeded. */
const struct process *browser_finish(struct process *script);

#endif
