#include "collector/host/attach.h"

#include "collector/cli.h"
#include "collector/host/agent_path.h"
#include "collector/host/target.h"
#include "collector/recording.h"

#include <errno.h>
#include <event2/util.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_BYTES = 64 };

struct library {
    char path[PATH_MAX]; /* as the target sees it */
    int own_fd;          /* our agent; -1 if the target has one already */
    char copy_name[NAME_BYTES];
};

/* In a directory that others can write, the name must not be foreseeable. */
static void make_name(char name[NAME_BYTES], const char *prefix, const char *suffix)
{
    uint64_t number;
    evutil_secure_rng_get_bytes(&number, sizeof number);
    snprintf(name, NAME_BYTES, "%s%016" PRIx64 "%s", prefix, number, suffix);
}

static bool target_sees_ours(const struct target *target, const struct library *library)
{
    const int fd = target_open_path(target, library->path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat ours;
    struct stat theirs;
    const bool is_same = fstat(library->own_fd, &ours) == 0 && fstat(fd, &theirs) == 0 &&
                         ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
    close(fd);
    return is_same;
}

static bool copy_into(const struct target *target, struct library *library)
{
    make_name(library->copy_name, "liboomen-", ".so");
    snprintf(library->path, sizeof library->path, "/tmp/%s", library->copy_name);
    const int fd =
        openat(target->tmp_fd, library->copy_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IXUSR);
    const bool is_copied = fd >= 0 && agent_path_copy(library->own_fd, fd);
    if (!is_copied)
        cli_fail("cannot copy the agent into the /tmp of JVM %d: %s", (int)target->status.pid, strerror(errno));
    if (fd >= 0)
        close(fd);
    return is_copied;
}

static bool load(const struct target *target, const struct library *library, const char *options,
                 const char *reply_name)
{
    char *all_options;
    if (asprintf(&all_options, "reply=/tmp/%s%s%s", reply_name, *options ? "," : "", options) < 0) {
        cli_fail("out of memory");
        return false;
    }
    struct target_complaint complaint;
    const bool is_loaded = target_load(target, library->path, all_options, &complaint);
    if (!is_loaded && *complaint.text)
        cli_fail("JVM %d did not load %s: %s%s", (int)target->status.pid, library->path, complaint.text,
                 *library->copy_name ? " (its /tmp must allow executables, and its libc must be glibc)" : "");
    free(all_options);
    return is_loaded;
}

static bool load_beside(const struct target *target, const struct library *library, const char *options,
                        const char *reply_name, struct attach_companion *companion)
{
    if (!companion)
        return load(target, library, options, reply_name);
    char name[2 * NAME_BYTES];
    snprintf(name, sizeof name, "%s%s", reply_name, companion->suffix);
    const int fd = openat(target->tmp_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    companion->begin(companion, fd);
    const bool is_loaded = load(target, library, options, reply_name);
    companion->end(companion);
    unlinkat(target->tmp_fd, name, 0);
    if (fd >= 0)
        close(fd);
    return is_loaded;
}

static struct model *read_reply(const struct target *target, const char *name)
{
    const int fd = openat(target->tmp_fd, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0) {
        cli_fail("the agent in JVM %d gave no reply: look for [oomen] on that JVM's stderr", (int)target->status.pid);
        return NULL;
    }
    struct recording *recording = recording_adopt(fd, "the agent's reply");
    struct model *model = recording ? recording_load(recording, RECORDING_END) : NULL;
    recording_close(recording);
    if (!model || model_state(model)->jvm)
        return model;
    cli_fail("the agent's reply does not describe its JVM");
    model_free(model);
    return NULL;
}

static struct model *attach_library(pid_t pid, struct library *library, const char *options,
                                    struct attach_companion *companion)
{
    struct target target;
    if (!target_open(pid, &target))
        return NULL;
    char reply_name[NAME_BYTES];
    make_name(reply_name, ".oomen-reply-", "");
    const bool is_visible = library->own_fd < 0 || target_sees_ours(&target, library) || copy_into(&target, library);
    struct model *model = is_visible && load_beside(&target, library, options, reply_name, companion)
                              ? read_reply(&target, reply_name)
                              : NULL;
    unlinkat(target.tmp_fd, reply_name, 0);
    if (*library->copy_name)
        unlinkat(target.tmp_fd, library->copy_name, 0);
    target_close(&target);
    return model;
}

struct model *attach_agent(pid_t pid, const char *options, struct attach_companion *companion)
{
    struct library library = {.own_fd = -1};
    /* Opened now, as the target's user may not be able to read it. */
    if (procfs_find_library(pid, "liboomen", library.path) != 0) {
        if (!agent_path_find(library.path))
            return NULL;
        if ((library.own_fd = open(library.path, O_RDONLY | O_CLOEXEC)) < 0) {
            cli_fail("cannot read %s: %s", library.path, strerror(errno));
            return NULL;
        }
    }
    struct model *model = attach_library(pid, &library, options, companion);
    if (library.own_fd >= 0)
        close(library.own_fd);
    return model;
}
