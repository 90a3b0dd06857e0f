/* What /proc tells about another process on this machine. */
#ifndef OOMEN_COLLECTOR_HOST_PROCFS_H
#define OOMEN_COLLECTOR_HOST_PROCFS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct procfs_path {
    char text[64];
};

struct procfs_path procfs_path(pid_t pid, const char *entry);

/* The name by which this process can open one of its own descriptors again, or reach into it if it is a directory. */
struct procfs_path procfs_own_fd(int fd);

bool procfs_parse_pid(const char *text, pid_t *pid);

struct procfs_status {
    pid_t pid;       /* of the process, if a thread was asked about */
    pid_t inner_pid; /* as the process itself sees it */
    uid_t uid;       /* effective */
    gid_t gid;
    char state; /* as ps shows it */
    char name[64];
    bool catches_sigquit;
};

/* These return 0 or an errno. */
int procfs_status(pid_t pid, struct procfs_status *status);

/* The path of the first mapped file whose name starts with the prefix, as the process sees it; ENOENT if none does. */
int procfs_find_library(pid_t pid, const char *prefix, char path[PATH_MAX]);

/* True if one of the strings in the process's cmdline or environ holds the text. */
bool procfs_mentions(pid_t pid, const char *entry, const char *text);

/* Opens for reading the trace that the process is writing, wherever its file system is. -1 if it has none. */
int procfs_open_trace(pid_t pid);

/* How much more memory this process could take: the least that the machine and any of its cgroups have to spare.
 * UINT64_MAX if none of them says. */
uint64_t procfs_spare_bytes(void);

/* How many processes the kernel has killed for memory in our own cgroup; -1 if it does not say. */
int64_t procfs_oom_kills(void);

#endif
