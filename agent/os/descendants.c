#include "agent/os/descendants.h"

#include "agent/os/system_files.h"
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DESCRIPTORS_MAX = 4096, PROC_PATH_BYTES = 64 };

bool pid_is_among(uint32_t pid, const uint32_t *pids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pids[i] == pid)
            return true;
    return false;
}

/* WNOWAIT leaves an ended child for the application to reap. */
bool descendants_exist(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* 0 if it has gone. */
static uint32_t parent_of(uint32_t pid)
{
    char path[PROC_PATH_BYTES];
    char text[128];
    (void)snprintf(path, sizeof path, "/proc/%u/stat", pid);
    const char *name_end = system_file_read_path(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    return name_end && strlen(name_end) > strlen(") S ") ? (uint32_t)strtoul(name_end + strlen(") S "), NULL, 10) : 0;
}

/* /proc lists by pid, so a parent comes before its children. Where pids have wrapped, the last look supplies it. */
void descendants_find(struct family *family)
{
    const struct family known = *family;
    *family = (struct family){1, {(uint32_t)getpid()}};
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && family->count < DESCENDANTS_MAX && (entry = readdir(processes));) {
        const uint32_t pid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        const uint32_t parent = pid ? parent_of(pid) : 0;
        if (pid_is_among(parent, family->pids, family->count) || pid_is_among(parent, known.pids, known.count))
            family->pids[family->count++] = pid;
    }
    if (processes)
        closedir(processes);
}

/* Closing a file drops this process's POSIX locks on it, which may be the application's. So nothing is opened but a
 * plain file that the other process has opened in the way that the caller expects. */
static bool is_wanted(uint32_t pid, uint32_t descriptor, const char *link, uint32_t wanted_flags, file_test *test)
{
    char path[PROC_PATH_BYTES];
    char text[128];
    (void)snprintf(path, sizeof path, "/proc/%u/fdinfo/%u", pid, descriptor);
    const char *flags = system_file_read_path(path, text, sizeof text) ? strstr(text, "flags:") : NULL;
    struct stat file;
    if (!flags || (strtoul(flags + strlen("flags:"), NULL, 8) & wanted_flags) != wanted_flags ||
        stat(link, &file) != 0 || !S_ISREG(file.st_mode) || file.st_nlink == 0)
        return false;
    const int fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    const bool passes = test(fd);
    close(fd);
    return passes;
}

bool descendant_find_file(uint32_t pid, uint32_t flags, file_test *test, struct name *file_path)
{
    char link[PROC_PATH_BYTES];
    (void)snprintf(link, sizeof link, "/proc/%u/fd", pid);
    DIR *descriptors = opendir(link);
    if (!descriptors)
        return false;
    char path[NAME_BYTES];
    ssize_t length = 0;
    const struct dirent *entry;
    for (size_t seen = 0; length <= 0 && seen < DESCRIPTORS_MAX && (entry = readdir(descriptors)); seen++) {
        const uint32_t descriptor = (uint32_t)strtoul(entry->d_name, NULL, 10);
        (void)snprintf(link, sizeof link, "/proc/%u/fd/%u", pid, descriptor);
        if (descriptor > STDERR_FILENO && is_wanted(pid, descriptor, link, flags, test))
            length = readlink(link, path, sizeof path);
    }
    closedir(descriptors);
    if (length <= 0 || length == sizeof path)
        return false;
    name_add_raw(name_clear(file_path), (struct raw_text){path, (size_t)length});
    return true;
}
