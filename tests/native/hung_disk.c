/* For LD_PRELOAD: holds up a pwrite, and makes ./hanging to show that it does.
 *
 * Every write is held for as long as ./hang exists. With HANG_IN_THINNING=N, the write that comes N after the first
 * one that wipes an old segment is held for good, after its first page if it has more: a kill ends a write there. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { POLL_US = 10000, PAGE_BYTES = 4096 };

static bool is_chosen(const char *data, size_t size_bytes)
{
    static long writes_since_wipe;
    const char *chosen = getenv("HANG_IN_THINNING");
    const bool wipes = size_bytes > 0 && data[0] == 0 && memcmp(data, data + 1, size_bytes - 1) == 0;
    return chosen && (wipes || writes_since_wipe > 0) && writes_since_wipe++ == strtol(chosen, NULL, 10);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) ssize_t pwrite(int fd, const void *data, size_t size_bytes, off_t at_bytes)
{
    const bool is_last = is_chosen(data, size_bytes);
    const size_t first_page_bytes = PAGE_BYTES - (size_t)at_bytes % PAGE_BYTES;
    if (is_last && size_bytes > first_page_bytes)
        syscall(SYS_pwrite64, fd, data, first_page_bytes, at_bytes);
    for (; is_last || access("hang", F_OK) == 0; usleep(POLL_US))
        close(open("hanging", O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    return syscall(SYS_pwrite64, fd, data, size_bytes, at_bytes);
}
