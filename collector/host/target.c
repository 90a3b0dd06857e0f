#include "collector/host/target.h"

#include "collector/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    POLL_MS = 5,
    HANDLER_WAIT_MS = 1000, /* a JVM that is starting installs its handler within this */
    LISTENER_WAIT_MS = 15000,
    ANSWER_WAIT_S = 300, /* an inspection walks the whole heap */
};

int target_open_path(const struct target *target, const char *path, int flags)
{
    /* An absolute symbolic link in a container must not lead into our own file system. */
    const struct open_how how = {.flags = (unsigned)(flags | O_CLOEXEC), .resolve = RESOLVE_IN_ROOT};
    const int fd = (int)syscall(SYS_openat2, target->root_fd, path, &how, sizeof how);
    if (fd >= 0 || (errno != ENOSYS && errno != EPERM))
        return fd;
    return openat(target->root_fd, path + strspn(path, "/"), flags | O_CLOEXEC | O_NOFOLLOW);
}

static bool is_hotspot(pid_t pid, const char *name)
{
    char path[PATH_MAX];
    const int error = procfs_find_library(pid, "libjvm.so", path);
    if (error == ENOENT)
        cli_fail("process %d (%s) is not a JVM", (int)pid, name);
    else if (error)
        cli_fail("cannot look at process %d (%s): %s. Run as its user, or as root", (int)pid, name, strerror(error));
    else if (procfs_find_library(pid, "libj9vm", path) == 0)
        cli_fail("process %d is an OpenJ9 JVM, and oomen attaches only to HotSpot: use -agentpath", (int)pid);
    else
        return true;
    return false;
}

bool target_open(pid_t pid, struct target *target)
{
    *target = (struct target){.root_fd = -1, .tmp_fd = -1};
    const struct procfs_status *status = &target->status;
    const int error = procfs_status(pid, &target->status);
    if (error) {
        cli_fail("cannot find process %d: %s", (int)pid, strerror(error));
        return false;
    }
    if (!is_hotspot(status->pid, status->name))
        return false;
    if (status->state == 'T' || status->state == 't') {
        cli_fail("JVM %d is stopped, and cannot answer", (int)pid);
        return false;
    }
    target->root_fd = open(procfs_path(pid, "root").text, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (target->root_fd >= 0)
        target->tmp_fd = target_open_path(target, "/tmp", O_PATH | O_DIRECTORY);
    if (target->tmp_fd < 0)
        cli_fail("cannot reach the /tmp of JVM %d, which attaching needs: %s", (int)pid, strerror(errno));
    else if (setegid(status->gid) != 0 || seteuid(status->uid) != 0)
        cli_fail("JVM %d runs as user %u and group %u: run as those, or as root", (int)pid, status->uid, status->gid);
    else
        return true;
    target_close(target);
    return false;
}

void target_close(struct target *target)
{
    if (seteuid(getuid()) != 0 || setegid(getgid()) != 0)
        cli_note("cannot return to user %u: %s", getuid(), strerror(errno));
    if (target->root_fd >= 0)
        close(target->root_fd);
    if (target->tmp_fd >= 0)
        close(target->tmp_fd);
    target->root_fd = target->tmp_fd = -1;
}

static int try_connect(const struct target *target)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/.java_pid%d", procfs_own_fd(target->tmp_fd).text,
             (int)target->status.inner_pid);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    const struct timeval patience = {.tv_sec = ANSWER_WAIT_S};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    /* Anyone can make a socket of that name, and containers that share a /tmp often share a pid. */
    struct ucred peer;
    if (connect(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
        peer.pid == target->status.pid)
        return fd;
    close(fd);
    return -1;
}

static bool may_signal(const struct target *target)
{
    const pid_t pid = target->status.pid;
    static const char DISABLED[] = "-XX:+DisableAttachMechanism";
    if (procfs_mentions(pid, "cmdline", DISABLED) || procfs_mentions(pid, "environ", DISABLED)) {
        cli_fail("JVM %d runs with %s: start it with -agentpath instead", (int)pid, DISABLED);
        return false;
    }
    struct procfs_status now;
    for (int waited_ms = 0; waited_ms < HANDLER_WAIT_MS; waited_ms += POLL_MS) {
        if (procfs_status(pid, &now) == 0 && now.catches_sigquit)
            return true;
        usleep(POLL_MS * 1000);
    }
    cli_fail("JVM %d does not handle SIGQUIT (as with -Xrs), so it cannot be asked to listen", (int)pid);
    return false;
}

static int start_listener(const struct target *target)
{
    const pid_t pid = target->status.pid;
    if (!may_signal(target))
        return -1;
    char marker[32];
    snprintf(marker, sizeof marker, ".attach_pid%d", (int)target->status.inner_pid);
    if (mknodat(target->tmp_fd, marker, S_IFREG | S_IRUSR | S_IWUSR, 0) != 0 && errno != EEXIST) {
        cli_fail("cannot write in the /tmp of JVM %d, which attaching needs: %s", (int)pid, strerror(errno));
        return -1;
    }
    int fd = -1;
    bool is_alive = kill(pid, SIGQUIT) == 0;
    for (const uint64_t deadline_ms = cli_now_ms() + LISTENER_WAIT_MS; is_alive && cli_now_ms() < deadline_ms;) {
        usleep(POLL_MS * 1000);
        if ((fd = try_connect(target)) >= 0)
            break;
        is_alive = kill(pid, 0) == 0;
    }
    if (fd < 0)
        cli_fail("JVM %d did not open its attach socket: %s", (int)pid,
                 is_alive ? "it may be hung, or in a long pause" : strerror(errno));
    unlinkat(target->tmp_fd, marker, 0);
    return fd;
}

static bool exchange(int fd, const char *library, const char *options, char *answer, size_t size_bytes)
{
    char request[2 * TARGET_ARGUMENT_MAX_BYTES + 32];
    /* The protocol's version, the operation and its three arguments; "true" says that the path is absolute. */
    const int length = snprintf(request, sizeof request, "1%cload%c%s%ctrue%c%s", 0, 0, library, 0, 0, options) + 1;
    if (send(fd, request, (size_t)length, MSG_NOSIGNAL) != length)
        return false;
    const ssize_t got = recv(fd, answer, size_bytes - 1, MSG_WAITALL);
    answer[got > 0 ? got : 0] = '\0';
    if (got == 0)
        errno = ECONNRESET;
    return got > 0;
}

bool target_load(const struct target *target, const char *library, const char *options,
                 struct target_complaint *complaint)
{
    complaint->text[0] = '\0';
    if (strlen(library) > TARGET_ARGUMENT_MAX_BYTES || strlen(options) > TARGET_ARGUMENT_MAX_BYTES) {
        cli_fail("a JVM takes an agent's path and options only up to %d bytes each", TARGET_ARGUMENT_MAX_BYTES);
        return false;
    }
    int fd = try_connect(target);
    if (fd < 0 && (fd = start_listener(target)) < 0)
        return false;
    char answer[sizeof complaint->text];
    const bool has_answer = exchange(fd, library, options, answer, sizeof answer);
    if (!has_answer)
        cli_fail("JVM %d did not answer: %s", (int)target->status.pid, strerror(errno));
    close(fd);
    if (!has_answer)
        return false;

    /* The operation's status, then Agent_OnAttach's: bare on JDK 8, and on 21 replaced by words if loading failed. */
    if (strcmp(answer, "0\n0\n") == 0 || strcmp(answer, "0\nreturn code: 0\n") == 0)
        return true;
    const char *words = answer + strcspn(answer, "\n");
    words += strspn(words, "\n");
    snprintf(complaint->text, sizeof complaint->text, "%s", *words ? words : "it gave no reason");
    for (char *end; (end = strchr(complaint->text, '\n'));)
        *end = end[1] ? ' ' : '\0';
    return false;
}
