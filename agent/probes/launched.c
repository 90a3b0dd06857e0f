#include "agent/probes/launched.h"

#include "agent/os/clock.h"
#include "proto/identity_limits.h"
#include "proto/trace_reader.h"

#include "agent/os/descendants.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    PERIOD_MS = 500,
    CPU_SHARE = 1000,
    EAGER_LOOKS = 6, /* a launcher may last only seconds, so the first looks are not spaced by their cost */
};

static struct {
    struct family family; /* this process and its descendants, as last seen */
    struct pace pace;
    uint64_t next_us, looks;
    size_t count;
    struct name paths[LAUNCHED_MAX];
    uint32_t pids[LAUNCHED_MAX];
    Oomen__Launched messages[LAUNCHED_MAX], *pointers[LAUNCHED_MAX];
} launched;

/* Only an agent opens a file with these flags. */
static bool find_trace(uint32_t pid, struct name *path)
{
    return descendant_find_file(pid, O_RDWR | O_NONBLOCK | O_NOFOLLOW, trace_has_magic, path);
}

/* A free place, or that of one that has ended. LAUNCHED_MAX if there is neither. */
static size_t find_place(void)
{
    static size_t latest;
    for (size_t step = 1; launched.count == LAUNCHED_MAX && step <= LAUNCHED_MAX; step++) {
        const size_t place = (latest + step) % LAUNCHED_MAX;
        if (!pid_is_among(launched.pids[place], launched.family.pids, launched.family.count))
            return latest = place;
    }
    return launched.count;
}

/* A child between fork and exec has this process's own trace open. */
static bool is_own_trace(const struct name *path)
{
    struct name own;
    return find_trace((uint32_t)getpid(), &own) && strcmp(own.text, path->text) == 0;
}

static bool look(void)
{
    bool has_news = false;
    descendants_find(&launched.family);
    for (size_t i = 1; i < launched.family.count; i++) {
        const uint32_t pid = launched.family.pids[i];
        struct name path;
        if (pid_is_among(pid, launched.pids, launched.count) || !find_trace(pid, &path) || is_own_trace(&path))
            continue;
        const size_t place = find_place();
        if (place == LAUNCHED_MAX)
            break;
        launched.count += place == launched.count;
        launched.pids[place] = pid;
        launched.paths[place] = path;
        has_news = true;
    }
    return has_news;
}

bool launched_review(void)
{
    if (clock_us() < launched.next_us)
        return false;
    launched.next_us = clock_us() + MS_US(PERIOD_MS);
    if (!descendants_exist() || !pace_begin(&launched.pace, launched.looks < EAGER_LOOKS))
        return false;
    launched.looks++;
    const bool has_news = look();
    pace_end(&launched.pace, CPU_SHARE);
    return has_news;
}

void launched_describe(Oomen__Jvm *jvm)
{
    for (size_t i = 0; i < launched.count; i++) {
        Oomen__Launched *message = launched.pointers[i] = &launched.messages[i];
        oomen__launched__init(message);
        message->pid = launched.pids[i];
        message->trace_path = launched.paths[i].text;
    }
    jvm->launched = launched.pointers;
    jvm->n_launched = launched.count;
}
