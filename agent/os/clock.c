#include "agent/os/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>

static uint64_t origin_ns;
static uint64_t origin_epoch_ms;

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void clock_start(uint64_t age_us)
{
    origin_ns = read_ns(CLOCK_MONOTONIC) - age_us * 1000;
    origin_epoch_ms = read_ns(CLOCK_REALTIME) / 1000000 - age_us / 1000;
}

uint64_t clock_start_epoch_ms(void)
{
    return origin_epoch_ms;
}

uint64_t clock_ns(void)
{
    return read_ns(CLOCK_MONOTONIC) - origin_ns;
}

uint64_t clock_us(void)
{
    return clock_ns() / 1000;
}

/* The futexes are not private: the kernel's wake-up at the helper process's exit is a shared one. */
bool wait_while(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline_us)
{
    while (atomic_load(word) == seen) {
        const uint64_t now_us = clock_us();
        if (now_us >= deadline_us)
            return false;
        const uint64_t left_us = deadline_us - now_us;
        const struct timespec left = {(time_t)(left_us / 1000000), (long)(left_us % 1000000 * 1000)};
        bare_syscall(SYS_futex, (uintptr_t)word, FUTEX_WAIT, seen, (uintptr_t)&left);
    }
    return true;
}

void wake_all(_Atomic uint32_t *word)
{
    bare_syscall(SYS_futex, (uintptr_t)word, FUTEX_WAKE, INT_MAX, 0);
}

bool pace_begin(struct pace *pace, bool is_urged)
{
    if (!is_urged && clock_us() < pace->next_us)
        return false;
    pace->began_cpu_us = read_ns(CLOCK_THREAD_CPUTIME_ID) / 1000;
    return true;
}

void pace_end(struct pace *pace, uint64_t share)
{
    pace->next_us = clock_us() + (read_ns(CLOCK_THREAD_CPUTIME_ID) / 1000 - pace->began_cpu_us) * share;
}
