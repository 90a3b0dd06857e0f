/* The agent's options, of any bytes, and then what parses their values; TIME on the command line; and a thread's name.
 */
#include "agent/shared/options.h"
#include "agent/sinks/trace_name.h"
#include "collector/moment.h"
#include "proto/segment.h"
#include "proto/stream.h"
#include "proto/thread_names.h"
#include "tests/support/fuzzing.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const char *const SEEDS[][2] = {
        {"file", "file=/tmp/a-%p-%t.trace, MaxSize=2g,service=shop,limit=512M,holders=off,internals=auto"},
        {"stream", "collector=[::1]:7464,tokenfile=t,interval=64k,collector=unix:/run/s,reply=/tmp/r,inspect=on"},
        {"labels", "label=pod:a-1,label=app.io/name=b,threadnames=full,limit=1.5Gi,holders=false"},
        {"offset", "-1h30.5min"},
        {"time", "2027-01-02T12:00:00.5+01:00"},
    };
    (void)argc;
    (void)argv;
    for (size_t i = 0; i < sizeof SEEDS / sizeof SEEDS[0]; i++)
        fuzzing_seed(SEEDS[i][0], SEEDS[i][1], strlen(SEEDS[i][1]));
    return 0;
}

static void check_complaint(const char *line)
{
    if (strlen(line) == 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    char *text = strndup((const char *)data, size_bytes);
    struct options options;
    options_parse(text, &options, check_complaint);
    if (options.maxsize_bytes < TRACE_MIN_BYTES)
        abort();

    char path[PATH_MAX];
    if (trace_name_expand(options.file, size_bytes, path) && path[0] != '/')
        abort();
    struct address address;
    struct endpoints endpoints;
    if (!address_parse(options.collector, &address))
        address_resolve(&address, false, &endpoints);
    struct moment moment;
    moment_parse(text, &moment);
    struct name name;
    name_add(name_clear(&name), text);
    thread_name_screen(&name);
    free(text);
    return 0;
}
