#include "agent/sinks/trace_name.h"

#include "proto/trace_reader.h"
#include "proto/trace_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    SUFFIX_BYTES = 32, /* left free in a path, for a pid and a number */
    MAX_ATTEMPTS = 64,
};

static bool append(char path[PATH_MAX], const char *text)
{
    const size_t used = strlen(path);
    const size_t room = PATH_MAX - SUFFIX_BYTES - used;
    return (size_t)snprintf(path + used, room, "%s", text) < room;
}

static bool append_pattern(char path[PATH_MAX], const char *pattern, uint64_t start_epoch_ms)
{
    for (const char *next = pattern; *next; next++) {
        char piece[SUFFIX_BYTES] = {*next};
        if (next[0] == '%' && next[1] == 'p') {
            snprintf(piece, sizeof piece, "%d", (int)getpid());
        } else if (next[0] == '%' && next[1] == 't') {
            const time_t start = (time_t)(start_epoch_ms / 1000);
            struct tm local;
            if (localtime_r(&start, &local))
                strftime(piece, sizeof piece, "%Y%m%d-%H%M%S", &local);
        }
        next += next[0] == '%' && next[1] && strchr("pt%", next[1]);
        if (!append(path, piece))
            return false;
    }
    return true;
}

static bool end_with_slash(char path[PATH_MAX])
{
    return path[strlen(path) - 1] == '/' || append(path, "/");
}

bool trace_name_expand(const char *pattern, uint64_t start_epoch_ms, char path[PATH_MAX])
{
    if (pattern[0] == '/' || !getcwd(path, PATH_MAX - SUFFIX_BYTES))
        path[0] = '\0';
    else if (!end_with_slash(path))
        return false;
    if (!append_pattern(path, pattern, start_epoch_ms))
        return false;
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISDIR(file.st_mode))
        return true;
    return end_with_slash(path) && append_pattern(path, "oomen-%p-%t.trace", start_epoch_ms);
}

static bool is_older(const struct timespec *a, const struct timespec *b)
{
    return a->tv_sec != b->tv_sec ? a->tv_sec < b->tv_sec : a->tv_nsec < b->tv_nsec;
}

static bool is_trace_at(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    const bool is_trace = trace_has_magic(fd);
    close(fd);
    return is_trace;
}

/* Renames the file to the first free number. With none free it replaces the oldest trace but PATH.0, which in a crash
 * loop shows how the trouble began. */
static bool set_aside(const char *path)
{
    char name[PATH_MAX + SUFFIX_BYTES];
    struct timespec oldest = {0};
    int chosen = 0;
    for (int number = 0; number < TRACE_EARLIER_KEPT; number++) {
        struct stat file;
        snprintf(name, sizeof name, "%s.%d", path, number);
        if (lstat(name, &file) != 0)
            return rename(path, name) == 0;
        if (number > 0 && (chosen == 0 || is_older(&file.st_mtim, &oldest)) && S_ISREG(file.st_mode) &&
            is_trace_at(name)) {
            oldest = file.st_mtim;
            chosen = number;
        }
    }
    snprintf(name, sizeof name, "%s.%d", path, chosen);
    return chosen > 0 && rename(path, name) == 0;
}

/* app.trace becomes app-PID.trace, then app-PID-2.trace: in containers, pids repeat. */
static void name_alternative(const char *wanted, int number, char path[PATH_MAX])
{
    const char *slash = strrchr(wanted, '/');
    const char *dot = strrchr(slash ? slash : wanted, '.');
    const int stem = (int)(dot ? (size_t)(dot - wanted) : strlen(wanted));
    if (number == 1)
        snprintf(path, PATH_MAX, "%.*s-%d%s", stem, wanted, (int)getpid(), wanted + stem);
    else
        snprintf(path, PATH_MAX, "%.*s-%d-%d%s", stem, wanted, (int)getpid(), number, wanted + stem);
}

enum claim { CLAIM_DONE, CLAIM_AGAIN, CLAIM_BUSY, CLAIM_FOREIGN, CLAIM_FAILED };

/* A log that the shell has just opened for the JVM is still empty, and no less someone else's for that. */
static bool is_standard_output(int fd, const struct stat *file)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat output;
        if (stream != fd && fstat(stream, &output) == 0 && output.st_dev == file->st_dev &&
            output.st_ino == file->st_ino)
            return true;
    }
    return false;
}

static enum claim claim_open_file(int fd, const char *path)
{
    if (!trace_lock(fd))
        return CLAIM_BUSY;
    struct stat opened;
    struct stat named;
    if (fstat(fd, &opened) != 0)
        return CLAIM_FAILED;
    if (lstat(path, &named) != 0 || named.st_ino != opened.st_ino)
        return CLAIM_AGAIN;
    if (opened.st_size > 0 ? !trace_has_magic(fd) : is_standard_output(fd, &opened))
        return CLAIM_FOREIGN;
    if (opened.st_size > 0)
        return set_aside(path) ? CLAIM_AGAIN : CLAIM_BUSY;
    fchmod(fd, S_IRUSR | S_IWUSR);
    return CLAIM_DONE;
}

int trace_name_claim(const char *wanted, char path[PATH_MAX], bool *is_foreign, const char **why)
{
    int alternatives = 0;
    snprintf(path, PATH_MAX, "%s", wanted);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        struct stat file;
        const bool exists = lstat(path, &file) == 0;
        if (exists && !S_ISREG(file.st_mode)) {
            *why = S_ISLNK(file.st_mode) ? "it is a symbolic link" : "it is not a regular file";
            return -1;
        }
        const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
        const bool is_anothers = fd < 0 && exists && errno == EACCES;
        const enum claim claim = fd >= 0 ? claim_open_file(fd, path) : is_anothers ? CLAIM_BUSY : CLAIM_FAILED;
        if (claim == CLAIM_DONE)
            return fd;
        *why = strerror(errno);
        if (fd >= 0)
            close(fd);
        if (claim == CLAIM_FAILED)
            return -1;
        *is_foreign |= claim == CLAIM_FOREIGN && alternatives == 0;
        if (claim == CLAIM_BUSY || claim == CLAIM_FOREIGN)
            name_alternative(wanted, ++alternatives, path);
    }
    *why = "every name that was tried is taken";
    return -1;
}
