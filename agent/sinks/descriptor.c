#include "agent/sinks/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct descriptor descriptor_adopt(int fd)
{
    if (fd >= 0 && fd <= STDERR_FILENO) {
        const int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(fd);
        fd = moved;
    }
    struct stat file = {0};
    if (fd >= 0)
        fstat(fd, &file);
    return (struct descriptor){fd, file.st_dev, file.st_ino};
}

bool descriptor_check(struct descriptor *descriptor)
{
    struct stat file;
    if (descriptor->fd >= 0 &&
        (fstat(descriptor->fd, &file) == 0 ? file.st_dev != descriptor->device || file.st_ino != descriptor->inode
                                           : fcntl(descriptor->fd, F_GETFD) < 0))
        descriptor->fd = -1;
    return descriptor->fd >= 0;
}

void descriptor_close(struct descriptor *descriptor)
{
    if (descriptor_check(descriptor))
        close(descriptor->fd);
    descriptor->fd = -1;
}
