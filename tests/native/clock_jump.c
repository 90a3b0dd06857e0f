/* For LD_PRELOAD: shifts one process's time of day by the seconds that the symbolic link ./clock-jump spells. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)

int clock_gettime(clockid_t clock, struct timespec *now) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    const int result = (int)syscall(SYS_clock_gettime, clock, now);
    char shift_s[32] = "";
    if (result == 0 && clock == CLOCK_REALTIME && readlink("clock-jump", shift_s, sizeof shift_s - 1) > 0)
        now->tv_sec += strtol(shift_s, NULL, 10);
    return result;
}

int gettimeofday(struct timeval *now, void *zone) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    (void)zone;
    struct timespec exact;
    const int result = clock_gettime(CLOCK_REALTIME, &exact);
    TIMESPEC_TO_TIMEVAL(now, &exact);
    return result;
}

#pragma GCC visibility pop
