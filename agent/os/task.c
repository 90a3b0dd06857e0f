#include "agent/os/task.h"

#include "agent/os/clock.h"
#include "agent/os/numbers.h"
#include "agent/os/system_files.h"
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

int32_t task_id(void)
{
    return (int32_t)bare_syscall(SYS_gettid, 0);
}

void task_yield(void)
{
    bare_syscall(SYS_sched_yield, 0);
}

void task_add_own_name(struct name *name)
{
    char text[17] = "";
    bare_syscall(SYS_prctl, PR_GET_NAME, (uintptr_t)text);
    name_add(name, text);
}

bool task_add_name(int32_t id, struct name *name)
{
    char path[64];
    char text[32];
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/comm", id);
    if (!system_file_read_path(path, text, sizeof text))
        return false;
    name_add_raw(name, (struct raw_text){text, strcspn(text, "\n")});
    return true;
}

uint64_t task_usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
}

uint64_t process_age_us(void)
{
    enum { FIELDS_AFTER_NAME_TO_START = 20 };
    char stat[1024];
    system_file_read_path("/proc/self/stat", stat, sizeof stat);
    const char *field = strrchr(stat, ')');
    for (uint32_t i = 0; field && i < FIELDS_AFTER_NAME_TO_START; i++)
        field = strchr(field + 1, ' ');
    struct timespec now;
    if (!field || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return 0;
    const uint64_t started_us = SECONDS_US(strtoull(field, NULL, 10)) / (uint64_t)sysconf(_SC_CLK_TCK);
    return excess(SECONDS_US(now.tv_sec) + (uint64_t)now.tv_nsec / 1000, started_us);
}

/* The kernel gives each process 16 random bytes. They also seed libc's stack guard, so they go through a hash that
 * loses half of them. */
uint64_t process_random_id(void)
{
    uint64_t random[2];
    memcpy(random, (const void *)getauxval(AT_RANDOM), sizeof random);
    return hash_pair(hash_pair(random[0], clock_start_epoch_ms()), hash_pair(random[1], clock_ns()));
}

bool task_may_be_in_handler(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    if (pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0)
        return true;
    sigdelset(&blocked, SIGQUIT);
    return !sigisemptyset(&blocked);
}
