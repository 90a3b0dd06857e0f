#include "collector/host/agent_path.h"

#include "collector/cli.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>

enum { COPY_BYTES = 1 << 20 };

bool agent_path_find(char path[PATH_MAX])
{
    const char *chosen = getenv("OOMEN_AGENT");
    if (chosen && *chosen) {
        if (realpath(chosen, path))
            return true;
        cli_fail("cannot find OOMEN_AGENT=%s: %s", chosen, strerror(errno));
        return false;
    }
    static const char *const PLACES[] = {"liboomen.so", "../lib/oomen/liboomen.so"};
    char program[PATH_MAX];
    const char *home = realpath("/proc/self/exe", program) ? dirname(program) : ".";
    for (size_t i = 0; i < sizeof PLACES / sizeof PLACES[0]; i++) {
        char candidate[2 * PATH_MAX];
        snprintf(candidate, sizeof candidate, "%s/%s", home, PLACES[i]);
        if (realpath(candidate, path))
            return true;
    }
    cli_fail("liboomen.so is neither in %s nor in ../lib/oomen from there: set OOMEN_AGENT to its path", home);
    return false;
}

bool agent_path_copy(int agent_fd, int copy_fd)
{
    ssize_t copied = 1;
    while (copied > 0)
        copied = sendfile(copy_fd, agent_fd, NULL, COPY_BYTES);
    return copied == 0;
}
