/* A running HotSpot JVM, and its attach protocol.
 *
 * The JVM listens on a socket in its own /tmp, once a marker file and SIGQUIT have asked it to. SIGQUIT ends most other
 * programs, so no signal is sent before the process is proved to be a JVM that catches it. The target's files are
 * reached through /proc, so containers need no setns. Functions that fail say why in one line on stderr. */
#ifndef OOMEN_COLLECTOR_HOST_TARGET_H
#define OOMEN_COLLECTOR_HOST_TARGET_H

#include "collector/host/procfs.h"

enum { TARGET_ARGUMENT_MAX_BYTES = 1023 }; /* HotSpot's limit */

struct target {
    struct procfs_status status;
    int root_fd;
    int tmp_fd;
};

/* On success this process has taken on the target's user and group, as the JVM demands, until target_close. */
bool target_open(pid_t pid, struct target *target);
void target_close(struct target *target);

/* Opens a path as the target sees it, with O_PATH or other flags. */
int target_open_path(const struct target *target, const char *path, int flags);

/* Has the JVM load a native agent and call its Agent_OnAttach. On failure, *complaint is the JVM's answer, or "" if a
 * line has been printed already. */
struct target_complaint {
    char text[1024];
};

bool target_load(const struct target *target, const char *library, const char *options,
                 struct target_complaint *complaint);

#endif
