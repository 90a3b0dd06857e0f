/* Headless Chromium, for the report page. */
#ifndef OOMEN_TESTS_SUPPORT_BROWSER_H
#define OOMEN_TESTS_SUPPORT_BROWSER_H

#include "tests/support/process.h"

/* Opens the trace's page on a laptop's screen with a script added, and returns the JSON that the script leaves in the
 * title, encoded as for a URI. Fails if the page logs anything. */
json_t *browser_probe(const char *trace, const char *script_path);

#endif
