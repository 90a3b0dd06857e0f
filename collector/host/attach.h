/* Loads the agent into a running JVM and reads its reply.
 *
 * The agent is given reply=PATH, a new file in the JVM's /tmp, which it writes as a trace of one segment before it
 * returns. A JVM that already has an agent gets the same one again. One that cannot see ours, as in a container, gets
 * a copy in its /tmp for as long as loading takes. */
#ifndef OOMEN_COLLECTOR_HOST_ATTACH_H
#define OOMEN_COLLECTOR_HOST_ATTACH_H

#include "model/model.h"

#include <sys/types.h>

/* A further file beside the reply, which is in use while the agent works. */
struct attach_companion {
    const char *suffix;
    void (*begin)(struct attach_companion *companion, int fd); /* fd is borrowed; -1, with errno, if there is none */
    void (*end)(struct attach_companion *companion);
};

/* The companion may be NULL. Returns the model of the reply, which has a Jvm, and which the caller frees. NULL after
 * one line on stderr. */
struct model *attach_agent(pid_t pid, const char *options, struct attach_companion *companion);

#endif
