#include "agent/probes/launched.h"

#include "agent/os/clock.h"
#include "agent/os/names.h"
#include "agent/os/system_files.h"
#include "proto/identity_limits.h"
#include "proto/trace_reader.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DESCENDANTS_MAX = 256,
    DESCRIPTORS_MAX = 4096,
    PERIOD_MS = 500,
    CPU_SHARE = 1000,
    EAGER_LOOKS = 6, /* a launcher may last only seconds, so the first looks are not spaced by their cost */
    PROC_PATH_BYTES = 64,
};

struct family {
    size_t count;
    uint32_t pids[DESCENDANTS_MAX];
};

static struct {
    struct family family; /* this process and its descendants, as last seen */
    struct pace pace;
    uint64_t next_us, looks;
    size_t count;
    struct name paths[LAUNCHED_MAX];
    uint32_t pids[LAUNCHED_MAX];
    Oomen__Launched messages[LAUNCHED_MAX], *pointers[LAUNCHED_MAX];
} launched;

static bool is_among(uint32_t pid, const uint32_t *pids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pids[i] == pid)
            return true;
    return false;
}

/* WNOWAIT leaves an ended child for the application to reap. */
static bool has_children(void)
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
static void find_descendants(void)
{
    const struct family known = launched.family;
    struct family *family = &launched.family;
    *family = (struct family){1, {(uint32_t)getpid()}};
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && family->count < DESCENDANTS_MAX && (entry = readdir(processes));) {
        const uint32_t pid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        const uint32_t parent = pid ? parent_of(pid) : 0;
        if (is_among(parent, family->pids, family->count) || is_among(parent, known.pids, known.count))
            family->pids[family->count++] = pid;
    }
    if (processes)
        closedir(processes);
}

/* Closing a file drops this process's POSIX locks on it, which may be the application's. So nothing is opened but a
 * plain file that the other process has opened as only an agent does. */
static bool is_trace(uint32_t pid, uint32_t descriptor, const char *link)
{
    enum { TRACE_FLAGS = O_RDWR | O_NONBLOCK | O_NOFOLLOW };
    char path[PROC_PATH_BYTES];
    char text[128];
    (void)snprintf(path, sizeof path, "/proc/%u/fdinfo/%u", pid, descriptor);
    const char *flags = system_file_read_path(path, text, sizeof text) ? strstr(text, "flags:") : NULL;
    struct stat file;
    if (!flags || (strtoul(flags + strlen("flags:"), NULL, 8) & TRACE_FLAGS) != TRACE_FLAGS || stat(link, &file) != 0 ||
        !S_ISREG(file.st_mode) || file.st_nlink == 0)
        return false;
    const int fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    const bool has_magic = trace_has_magic(fd);
    close(fd);
    return has_magic;
}

static bool find_trace(uint32_t pid, struct name *trace_path)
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
        if (descriptor > STDERR_FILENO && is_trace(pid, descriptor, link))
            length = readlink(link, path, sizeof path);
    }
    closedir(descriptors);
    if (length <= 0 || length == sizeof path)
        return false;
    name_add_raw(name_clear(trace_path), (struct raw_text){path, (size_t)length});
    return true;
}

/* A free place, or that of one that has ended. LAUNCHED_MAX if there is neither. */
static size_t find_place(void)
{
    static size_t latest;
    for (size_t step = 1; launched.count == LAUNCHED_MAX && step <= LAUNCHED_MAX; step++) {
        const size_t place = (latest + step) % LAUNCHED_MAX;
        if (!is_among(launched.pids[place], launched.family.pids, launched.family.count))
            return latest = place;
    }
    return launched.count;
}

/* A child between fork and exec has this process's own trace open. */
static bool is_own_trace(const struct name *path)
{
    struct name own;
    return find_trace((uint32_t)getpid(), &own) && strcmp(own.text, path->text) == 0;
}

static bool look(void)
{
    bool has_news = false;
    find_descendants();
    for (size_t i = 1; i < launched.family.count; i++) {
        const uint32_t pid = launched.family.pids[i];
        struct name path;
        if (is_among(pid, launched.pids, launched.count) || !find_trace(pid, &path) || is_own_trace(&path))
            continue;
        const size_t place = find_place();
        if (place == LAUNCHED_MAX)
            break;
        launched.count += place == launched.count;
        launched.pids[place] = pid;
        launched.paths[place] = path;
        has_news = true;
    }
    return has_news;
}

bool launched_review(void)
{
    if (clock_us() < launched.next_us)
        return false;
    launched.next_us = clock_us() + MS_US(PERIOD_MS);
    if (!has_children() || !pace_begin(&launched.pace, launched.looks < EAGER_LOOKS))
        return false;
    launched.looks++;
    const bool has_news = look();
    pace_end(&launched.pace, CPU_SHARE);
    return has_news;
}

void launched_describe(Oomen__Jvm *jvm)
{
    for (size_t i = 0; i < launched.count; i++) {
        Oomen__Launched *message = launched.pointers[i] = &launched.messages[i];
        oomen__launched__init(message);
        message->pid = launched.pids[i];
        message->trace_path = launched.paths[i].text;
    }
    jvm->launched = launched.pointers;
    jvm->n_launched = launched.count;
}
