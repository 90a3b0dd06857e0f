#include "agent/os/descriptor.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HELD_MAX = 32 };

/* For a forked child. One that is caught half written fails its check there, and is left open. */
static struct {
    _Atomic int fd; /* 0 in a free place, as no standard stream is adopted */
    _Atomic dev_t device;
    _Atomic ino_t inode;
} held[HELD_MAX];

static void close_all_in_child(void)
{
    for (size_t i = 0; i < HELD_MAX; i++)
        if (held[i].fd)
            descriptor_close(&(struct descriptor){held[i].fd, held[i].device, held[i].inode});
}

/* glibc's pthread_atfork is linked into its caller as a call that musl lacks, so each is found by name. */
static void watch_forks(void)
{
    typedef int registrar(void (*before)(void), void (*in_parent)(void), void (*in_child)(void), void *library);
    void *found = dlsym(RTLD_DEFAULT, "__register_atfork");
    if (found || (found = dlsym(RTLD_DEFAULT, "pthread_atfork")))
        ((registrar *)found)(NULL, NULL, close_all_in_child, NULL);
}

static void remember(const struct descriptor *descriptor)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    for (size_t i = 0; i < HELD_MAX; i++) {
        if (atomic_compare_exchange_strong(&held[i].fd, &(int){0}, descriptor->fd)) {
            held[i].device = descriptor->device;
            held[i].inode = descriptor->inode;
            return;
        }
    }
}

static void forget(struct descriptor *descriptor)
{
    for (size_t i = 0; i < HELD_MAX; i++)
        if (held[i].inode == descriptor->inode &&
            atomic_compare_exchange_strong(&held[i].fd, &(int){descriptor->fd}, 0))
            break;
    descriptor->fd = -1;
}

struct descriptor descriptor_adopt(int fd)
{
    if (fd >= 0 && fd <= STDERR_FILENO) {
        const int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(fd);
        fd = moved;
    }
    struct stat file = {0};
    if (fd < 0)
        return DESCRIPTOR_NONE;
    fstat(fd, &file);
    const struct descriptor adopted = {fd, file.st_dev, file.st_ino};
    remember(&adopted);
    return adopted;
}

bool descriptor_check(struct descriptor *descriptor)
{
    struct stat file;
    if (descriptor->fd >= 0 &&
        (fstat(descriptor->fd, &file) == 0 ? file.st_dev != descriptor->device || file.st_ino != descriptor->inode
                                           : fcntl(descriptor->fd, F_GETFD) < 0))
        forget(descriptor);
    return descriptor->fd >= 0;
}

void descriptor_close(struct descriptor *descriptor)
{
    if (!descriptor_check(descriptor))
        return;
    close(descriptor->fd);
    forget(descriptor);
}
