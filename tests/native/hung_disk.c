/* For LD_PRELOAD: holds up each pwrite for as long as ./hang exists, and makes ./hanging to show that it does. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { POLL_US = 10000 };

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) ssize_t pwrite(int fd, const void *data, size_t size_bytes, off_t at_bytes)
{
    for (; access("hang", F_OK) == 0; usleep(POLL_US))
        close(open("hanging", O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    return syscall(SYS_pwrite64, fd, data, size_bytes, at_bytes);
}
