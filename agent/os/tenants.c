#include "agent/os/tenants.h"

#include "agent/os/mounts.h"
#include "agent/os/numbers.h"
#include "agent/os/system_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <unistd.h>

enum { PROGRAMS_MAX = 32, PROGRAM_NAME_BYTES = 64 };

struct tmpfs_search {
    uint64_t charged_bytes, least_gap_bytes;
    struct name *mount;
};

static bool consider_mount(const struct mount *mount, void *context)
{
    struct tmpfs_search *search = context;
    struct statfs usage;
    if (strcmp(mount->type, "tmpfs") != 0 || statfs(mount->point, &usage) != 0)
        return false;
    const uint64_t used_bytes = excess(usage.f_blocks, usage.f_bfree) * (uint64_t)usage.f_bsize;
    const uint64_t gap_bytes = most(used_bytes, search->charged_bytes) - least(used_bytes, search->charged_bytes);
    if (gap_bytes <= least(used_bytes, search->charged_bytes) && gap_bytes < search->least_gap_bytes) {
        search->least_gap_bytes = gap_bytes;
        name_add_raw(name_clear(search->mount), raw_text_of(mount->point));
    }
    return false;
}

void tenants_name_tmpfs(uint64_t charged_bytes, struct name *mount)
{
    mounts_find("/proc/self", consider_mount, &(struct tmpfs_search){charged_bytes, UNKNOWN, name_clear(mount)});
}

struct program {
    char name[PROGRAM_NAME_BYTES];
    uint64_t bytes;
};

static bool read_program(unsigned long pid, struct program *program)
{
    char path[64];
    char status[4096];
    (void)snprintf(path, sizeof path, "/proc/%lu/status", pid);
    if (!system_file_read_path(path, status, sizeof status) || sscanf(status, "Name:\t%63[^\n]", program->name) != 1)
        return false;
    const uint64_t kib = system_text_number(status, "RssAnon:");
    program->bytes = KIB(kib);
    return kib != UNKNOWN;
}

void tenants_name_program(const char *pid_lines, uint64_t charged_bytes, struct name *program)
{
    struct program programs[PROGRAMS_MAX] = {0};
    size_t largest = 0;
    for (const char *end; (end = strchr(pid_lines, '\n')); pid_lines = end + 1) {
        const unsigned long pid = strtoul(pid_lines, NULL, 10);
        struct program one;
        if (pid == (unsigned long)getpid() || !read_program(pid, &one))
            continue;
        size_t place = 0;
        while (place < PROGRAMS_MAX && *programs[place].name && strcmp(programs[place].name, one.name) != 0)
            place++;
        if (place == PROGRAMS_MAX)
            continue;
        one.bytes += programs[place].bytes;
        programs[place] = one;
        largest = one.bytes > programs[largest].bytes ? place : largest;
    }
    name_clear(program);
    if (programs[largest].bytes >= charged_bytes / 2)
        name_add_raw(program, raw_text_of(programs[largest].name));
}
