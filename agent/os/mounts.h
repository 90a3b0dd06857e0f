/* A process's mounts, from its mountinfo. */
#ifndef OOMEN_AGENT_OS_MOUNTS_H
#define OOMEN_AGENT_OS_MOUNTS_H

#include <stdbool.h>

struct mount {
    const char *root; /* the folder of the file system that is mounted */
    const char *point, *type, *options;
};

typedef bool mount_test(const struct mount *mount, void *context);

/* `process` is a folder such as /proc/self. Stops at the first mount that passes, and is false if none does. */
bool mounts_find(const char *process, mount_test *test, void *context);

#endif
