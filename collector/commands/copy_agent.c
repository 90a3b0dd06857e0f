#include "collector/commands/commands.h"
#include "collector/host/agent_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A JVM that has the earlier copy mapped would crash if it were written over, so the new one takes its name instead. */
static bool place_copy(int agent_fd, const char *directory)
{
    char draft[PATH_MAX];
    char path[PATH_MAX];
    snprintf(draft, sizeof draft, "%s/.liboomen-XXXXXX", directory);
    snprintf(path, sizeof path, "%s/liboomen.so", directory);
    const int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool is_placed = agent_path_copy(agent_fd, fd) && fchmod(fd, ACCESSPERMS & ~(S_IWGRP | S_IWOTH)) == 0 &&
                           rename(draft, path) == 0;
    const int error = errno;
    close(fd);
    unlink(draft);
    errno = error;
    return is_placed;
}

static int copy_agent(const struct command *command, int argc, char **argv)
{
    const char *directory = cli_parse(command, argc, argv, (const struct cli_option[]){{0}})[0];
    char agent[PATH_MAX];
    if (!agent_path_find(agent))
        return EXIT_CANNOT;
    const int agent_fd = open(agent, O_RDONLY | O_CLOEXEC);
    if (agent_fd < 0)
        return cli_fail("cannot read %s: %s", agent, strerror(errno));
    const int status = place_copy(agent_fd, directory)
                           ? EXIT_DONE
                           : cli_fail("cannot copy the agent to %s: %s", directory, strerror(errno));
    close(agent_fd);
    return status;
}

const struct command COMMAND_COPY_AGENT = {
    .name = "copy-agent",
    .summary = "Put liboomen.so in a directory, as an init container does",
    .operands = "DIRECTORY",
    .min_operands = 1,
    .max_operands = 1,
    .example = "oomen copy-agent /oomen",
    .run = copy_agent,
};
