#include "collector/host/procfs.h"

#include "collector/cli.h"
#include "proto/trace_reader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct procfs_path procfs_path(pid_t pid, const char *entry)
{
    struct procfs_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s", (int)pid, entry);
    return path;
}

struct procfs_path procfs_own_fd(int fd)
{
    struct procfs_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

bool procfs_parse_pid(const char *text, pid_t *pid)
{
    uint64_t number;
    if (!cli_parse_count(text, INT_MAX, &number))
        return false;
    *pid = (pid_t)number;
    return true;
}

/* Gives each line, without its end, until the visitor returns true. Returns 0 if it did, else ENOENT or the errno of
 * opening the file. */
static int find_line(const char *path, char separator, bool (*visitor)(char *line, void *context), void *context)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return errno;
    char *line = NULL;
    size_t room = 0;
    bool is_found = false;
    for (ssize_t length; !is_found && (length = getdelim(&line, &room, separator, file)) > 0;) {
        if (line[length - 1] == separator)
            line[length - 1] = '\0';
        is_found = visitor(line, context);
    }
    free(line);
    fclose(file);
    return is_found ? 0 : ENOENT;
}

static const char *after(const char *line, const char *key)
{
    return strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
}

static unsigned second_number(const char *text)
{
    char *rest;
    strtoul(text, &rest, 10);
    return (unsigned)strtoul(rest, NULL, 10);
}

static bool take_status_line(char *line, void *context)
{
    struct procfs_status *status = context;
    const char *value;
    if ((value = after(line, "Name:\t")))
        snprintf(status->name, sizeof status->name, "%s", value);
    else if ((value = after(line, "State:\t")))
        status->state = *value;
    else if ((value = after(line, "Tgid:\t")))
        status->pid = status->inner_pid = (pid_t)strtol(value, NULL, 10);
    else if (after(line, "NStgid:\t"))
        status->inner_pid = (pid_t)strtol(strrchr(line, '\t'), NULL, 10);
    else if ((value = after(line, "Uid:\t")))
        status->uid = second_number(value);
    else if ((value = after(line, "Gid:\t")))
        status->gid = second_number(value);
    else if ((value = after(line, "SigCgt:\t")))
        status->catches_sigquit = strtoull(value, NULL, 16) >> (SIGQUIT - 1) & 1;
    return false;
}

int procfs_status(pid_t pid, struct procfs_status *status)
{
    *status = (struct procfs_status){0};
    const int error = find_line(procfs_path(pid, "status").text, '\n', take_status_line, status);
    return status->pid != 0 ? 0 : error == ENOENT ? ESRCH : error;
}

struct library_search {
    const char *prefix;
    char *path;
};

static bool take_mapping(char *line, void *context)
{
    const struct library_search *search = context;
    const char *name = strrchr(line, '/');
    if (!name || !after(name + 1, search->prefix))
        return false;
    char *mark = strstr(name, " (deleted)");
    if (mark)
        *mark = '\0';
    snprintf(search->path, PATH_MAX, "%s", strchr(line, '/'));
    return true;
}

int procfs_find_library(pid_t pid, const char *prefix, char path[PATH_MAX])
{
    const int error =
        find_line(procfs_path(pid, "maps").text, '\n', take_mapping, &(struct library_search){prefix, path});
    char root[PATH_MAX] = {0};
    /* Under chroot, the kernel shows us the path from our own root. */
    const ssize_t root_bytes = error ? 0 : readlink(procfs_path(pid, "root").text, root, sizeof root - 1);
    if (root_bytes > 1 && after(path, root))
        memmove(path, path + root_bytes, strlen(path + root_bytes) + 1);
    return error;
}

static bool holds_text(char *line, void *text)
{
    return strstr(line, text) != NULL;
}

bool procfs_mentions(pid_t pid, const char *entry, const char *text)
{
    return find_line(procfs_path(pid, entry).text, '\0', holds_text, (void *)text) == 0;
}

static int open_if_trace(int directory_fd, const char *name)
{
    /* The link's own mode tells how the file was opened, and only the agent has a trace open for writing. */
    struct stat link;
    struct stat file;
    if (fstatat(directory_fd, name, &link, AT_SYMLINK_NOFOLLOW) != 0 || !(link.st_mode & S_IWUSR) ||
        fstatat(directory_fd, name, &file, 0) != 0 || !S_ISREG(file.st_mode) || file.st_nlink == 0)
        return -1;
    const int fd = openat(directory_fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return -1;
    uint8_t bytes[HEADER_BYTES];
    struct segment_header header;
    if (pread(fd, bytes, sizeof bytes, 0) == sizeof bytes && header_decode(bytes, &header) == HEADER_SOUND &&
        trace_is_being_written(fd))
        return fd;
    close(fd);
    return -1;
}

int procfs_open_trace(pid_t pid)
{
    DIR *descriptors = opendir(procfs_path(pid, "fd").text);
    if (!descriptors)
        return -1;
    int fd = -1;
    for (const struct dirent *entry; fd < 0 && (entry = readdir(descriptors));)
        fd = open_if_trace(dirfd(descriptors), entry->d_name);
    closedir(descriptors);
    return fd;
}

static bool take_kills(char *line, void *kills)
{
    const char *value = after(line, "oom_kill ");
    if (value)
        *(int64_t *)kills = strtoll(value, NULL, 10);
    return value != NULL;
}

static bool take_cgroup(char *line, void *kills)
{
    const char *v1 = strstr(line, ":memory:");
    const char *group = v1 ? v1 + strlen(":memory:") : after(line, "0::");
    /* Without a cgroup namespace, a container's own group is mounted as the root. */
    for (int is_root = 0; group && is_root <= 1; is_root++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "/sys/fs/cgroup%s%s/%s", v1 ? "/memory" : "", is_root ? "" : group,
                 v1 ? "memory.oom_control" : "memory.events");
        if (find_line(path, '\n', take_kills, kills) == 0)
            return true;
    }
    return false;
}

int64_t procfs_oom_kills(void)
{
    int64_t kills = -1;
    find_line("/proc/self/cgroup", '\n', take_cgroup, &kills);
    return kills;
}

struct keyed_number {
    const char *key;
    uint64_t value;
};

static bool take_number(char *line, void *context)
{
    struct keyed_number *wanted = context;
    const char *digits = after(line, wanted->key);
    char *end = NULL;
    const uint64_t value = digits ? strtoull(digits, &end, 10) : 0;
    wanted->value = end != digits ? value : wanted->value;
    return digits != NULL;
}

static uint64_t number_in(const char *folder, const char *file, const char *key, uint64_t otherwise)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    struct keyed_number wanted = {key, otherwise};
    find_line(path, '\n', take_number, &wanted);
    return wanted.value;
}

/* Cached files that have not been used lately would be given up. */
static bool take_cgroup_room(char *line, void *context)
{
    uint64_t *spare_bytes = context;
    const char *v1 = strstr(line, ":memory:");
    const char *group = v1 ? v1 + strlen(":memory:") : after(line, "0::");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "/sys/fs/cgroup%s%s", v1 ? "/memory" : "", group ? group : "");
    for (; group && strlen(folder) >= strlen("/sys/fs/cgroup"); *strrchr(folder, '/') = '\0') {
        const uint64_t limit = number_in(folder, v1 ? "memory.limit_in_bytes" : "memory.max", "", UINT64_MAX);
        const uint64_t used = number_in(folder, v1 ? "memory.usage_in_bytes" : "memory.current", "", 0);
        const uint64_t idle = number_in(folder, "memory.stat", v1 ? "total_inactive_file " : "inactive_file ", 0);
        const uint64_t needed = used > idle ? used - idle : 0;
        const uint64_t room = limit > needed ? limit - needed : 0;
        *spare_bytes = room < *spare_bytes ? room : *spare_bytes;
    }
    return false;
}

uint64_t procfs_spare_bytes(void)
{
    const uint64_t available_kb = number_in("/proc", "meminfo", "MemAvailable:", 0);
    uint64_t spare_bytes = available_kb ? available_kb * 1024 : UINT64_MAX;
    find_line("/proc/self/cgroup", '\n', take_cgroup_room, &spare_bytes);
    return spare_bytes;
}
