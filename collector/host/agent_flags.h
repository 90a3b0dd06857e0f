/* The JVM flags that load the agent into a program that is about to be run.
 *
 * HotSpot refuses to start with -agentpath while it is to dump a CDS archive. It has nothing against -Xrun, which loads
 * the agent as main starts, so that is used when the command, the files that it names or the environment ask for a
 * dump. */
#ifndef OOMEN_COLLECTOR_HOST_AGENT_FLAGS_H
#define OOMEN_COLLECTOR_HOST_AGENT_FLAGS_H

#include <stdbool.h>
#include <stddef.h>

enum { AGENT_FLAGS_MAX = 2 };

struct agent_flags {
    size_t count;
    char *texts[AGENT_FLAGS_MAX];
};

/* True for the java launcher itself, whose flags can be seen and added to. */
bool agent_flags_go_on_command_line(const char *program);

/* The command ends in NULL. False when out of memory. Free the flags either way. */
bool agent_flags_make(char *const *command, const char *agent_path, const char *options, struct agent_flags *flags);
void agent_flags_free(struct agent_flags *flags);

#endif
