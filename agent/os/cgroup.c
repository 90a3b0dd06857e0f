#include "agent/os/cgroup.h"

#include "agent/os/mounts.h"
#include "agent/os/numbers.h"
#include "agent/os/system_files.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Version 1 spells "no limit" as a number near 2^63. */
static const uint64_t NO_LIMIT_FROM = 1ULL << 60U;

/* Where a controller's files are for this process, and how much of that path is the mount point. */
struct place {
    char folder[PATH_MAX];
    size_t mount_length;
    bool is_v2;
};

static bool lists(const char *list, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = list; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
        if (strncmp(at, word, length) == 0 && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

/* Lines are id:controllers:path. A version 1 line for the controller wins over the version 2 line, which lists none. */
static bool find_group(const char *process, const char *controller, char path[PATH_MAX], bool *is_v2)
{
    FILE *file = system_file_open_lines(process, "cgroup");
    bool found = false;
    char line[PATH_MAX];
    while (file && (!found || *is_v2) && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (!rest || (*controllers && !lists(controllers, controller)))
            continue;
        (void)snprintf(path, PATH_MAX, "%s", strsep(&rest, "\n"));
        *is_v2 = !*controllers;
        found = true;
    }
    if (file)
        (void)fclose(file);
    return found;
}

struct place_search {
    const char *controller, *group;
    struct place *place;
};

static bool place_in_mount(const struct mount *mount, void *context)
{
    const struct place_search *search = context;
    struct place *place = search->place;
    if (strcmp(mount->type, place->is_v2 ? "cgroup2" : "cgroup") != 0 ||
        (!place->is_v2 && !lists(mount->options, search->controller)))
        return false;
    /* A container's mount may start at its own group, or at one that the path does not mention at all. */
    const char *group = search->group;
    const size_t root_length = strcmp(mount->root, "/") == 0 ? 0 : strlen(mount->root);
    const bool is_below =
        strncmp(group, mount->root, root_length) == 0 && group[root_length] == '/' && group[root_length + 1];
    place->mount_length = strlen(mount->point);
    return snprintf(place->folder, PATH_MAX, "%s%s", mount->point, is_below ? group + root_length : "") < PATH_MAX;
}

static bool find_place(const char *process, const char *controller, struct place *place)
{
    char group[PATH_MAX];
    return find_group(process, controller, group, &place->is_v2) &&
           mounts_find(process, place_in_mount, &(struct place_search){controller, group, place});
}

/* Cuts the folder back to the ancestor with the lowest limit. False if none has one. */
static bool find_tightest(struct place *place, const char *limit_file, const char *other_file)
{
    char folder[PATH_MAX];
    memcpy(folder, place->folder, sizeof folder);
    uint64_t tightest = NO_LIMIT_FROM;
    for (;;) {
        const uint64_t limit = least(system_file_number_at(folder, limit_file),
                                     other_file ? system_file_number_at(folder, other_file) : UNKNOWN);
        if (limit < tightest) {
            tightest = limit;
            place->folder[strlen(folder)] = '\0';
        }
        if (strlen(folder) <= place->mount_length)
            return tightest < NO_LIMIT_FROM;
        *strrchr(folder, '/') = '\0';
    }
}

/* Version 2 limits swap apart from memory, perhaps in another ancestor. Version 1 has all in memory.stat. */
static void open_swap(struct cgroup *cgroup, struct place place, uint64_t swappiness)
{
    cgroup->never_swaps = (place.is_v2 ? swappiness : system_file_number_at(place.folder, "memory.swappiness")) == 0;
    if (!place.is_v2 || !find_tightest(&place, "memory.swap.max", "memory.swap.high"))
        return;
    const bool is_high = system_file_number_at(place.folder, "memory.swap.high") <
                         system_file_number_at(place.folder, "memory.swap.max");
    cgroup->swap_limit = system_file_keep(place.folder, is_high ? "memory.swap.high" : "memory.swap.max");
    cgroup->swap_limit_usage = system_file_keep(place.folder, "memory.swap.current");
}

static void close_memory(struct cgroup *cgroup)
{
    struct descriptor *const descriptors[] = {&cgroup->memory_limit, &cgroup->memory_usage, &cgroup->memory_stat,
                                              &cgroup->memory_high,  &cgroup->members,      &cgroup->swap_usage};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        descriptor_close(descriptors[i]);
}

void cgroup_open(struct cgroup *cgroup, const char *process, uint64_t swappiness)
{
    const struct descriptor none = DESCRIPTOR_NONE;
    *cgroup = (struct cgroup){false, none, none, none, none, none, none, none, none, none, none};
    struct place place = {.is_v2 = false};
    if (find_place(process, "memory", &place)) {
        if (swappiness != UNKNOWN)
            open_swap(cgroup, place, swappiness);
        const char *limit_file = place.is_v2 ? "memory.max" : "memory.limit_in_bytes";
        cgroup->is_v2 = place.is_v2;
        /* Version 1 also tells of a limit on an ancestor that a container cannot see. */
        const bool has_limit = find_tightest(&place, limit_file, place.is_v2 ? "memory.high" : NULL);
        cgroup->memory_stat =
            has_limit || !place.is_v2 ? system_file_keep(place.folder, "memory.stat") : DESCRIPTOR_NONE;
        cgroup->memory_limit = system_file_keep(place.folder, limit_file);
        cgroup->memory_high = system_file_keep(place.folder, "memory.high");
        cgroup->members = system_file_keep(place.folder, "cgroup.procs");
        cgroup->memory_usage = system_file_keep(place.folder, place.is_v2 ? "memory.current" : "memory.usage_in_bytes");
        if (swappiness != UNKNOWN)
            cgroup->swap_usage = system_file_keep(place.folder, "memory.swap.current");
        if (cgroup_read(cgroup).limit_bytes == UNKNOWN)
            close_memory(cgroup);
    }
    if (find_place(process, "pids", &place) && find_tightest(&place, "pids.max", NULL)) {
        cgroup->pids_limit = system_file_keep(place.folder, "pids.max");
        cgroup->pids_usage = system_file_keep(place.folder, "pids.current");
    }
}

void cgroup_close(struct cgroup *cgroup)
{
    close_memory(cgroup);
    descriptor_close(&cgroup->swap_limit);
    descriptor_close(&cgroup->swap_limit_usage);
    descriptor_close(&cgroup->pids_limit);
    descriptor_close(&cgroup->pids_usage);
}

/* A page that is in memory and in swap at once is charged to both in version 2. */
static void read_swap(struct cgroup *cgroup, const char *stat, struct cgroup_usage *usage)
{
    usage->never_swaps = cgroup->never_swaps;
    if (!cgroup->is_v2) {
        const uint64_t both_bytes = system_text_number(stat, "hierarchical_memsw_limit");
        usage->swapped_bytes = system_text_number(stat, "total_swap");
        usage->swap_limit_bytes = both_bytes < NO_LIMIT_FROM ? excess(both_bytes, usage->limit_bytes) : UNKNOWN;
        return;
    }
    const uint64_t charged_bytes = system_file_number(&cgroup->swap_usage);
    usage->swapped_bytes =
        charged_bytes == UNKNOWN ? UNKNOWN : excess(charged_bytes, known_or(system_text_number(stat, "swapcached"), 0));
    usage->swap_limit_bytes = system_file_number(&cgroup->swap_limit);
    if (usage->swap_limit_bytes != UNKNOWN && charged_bytes != UNKNOWN) {
        const uint64_t shared_bytes = known_or(system_file_number(&cgroup->swap_limit_usage), 0);
        usage->swap_limit_bytes = excess(usage->swap_limit_bytes, excess(shared_bytes, charged_bytes));
    }
}

uint64_t cgroup_swap_room_bytes(const struct cgroup_usage *usage, uint64_t own_swapped_bytes, uint64_t free_swap_bytes)
{
    const uint64_t swapped_bytes = known_or(usage->swapped_bytes, own_swapped_bytes);
    return least(usage->swap_limit_bytes, swapped_bytes + (usage->never_swaps ? 0 : free_swap_bytes));
}

struct cgroup_usage cgroup_read(struct cgroup *cgroup)
{
    static const char *const reclaimable[2][3] = {{"total_active_file", "total_inactive_file"},
                                                  {"active_file", "inactive_file", "slab_reclaimable"}};
    struct cgroup_usage usage = {system_file_number(&cgroup->memory_limit), system_file_number(&cgroup->memory_usage),
                                 system_file_number(&cgroup->pids_limit), system_file_number(&cgroup->pids_usage)};
    char stat[8192];
    system_file_read(&cgroup->memory_stat, stat, sizeof stat);
    usage.limit_bytes = least(usage.limit_bytes, system_text_number(stat, "hierarchical_memory_limit"));
    const uint64_t high_bytes = system_file_number(&cgroup->memory_high);
    usage.is_throttled_first = high_bytes < usage.limit_bytes;
    usage.limit_bytes = least(usage.limit_bytes, high_bytes);
    usage.anonymous_bytes = system_text_number(stat, cgroup->is_v2 ? "anon" : "total_rss");
    usage.shared_bytes = system_text_number(stat, cgroup->is_v2 ? "shmem" : "total_shmem");
    if (usage.limit_bytes >= NO_LIMIT_FROM)
        usage.limit_bytes = UNKNOWN;
    /* With the page cache left in, any busy container would seem full. */
    if (system_text_number(stat, reclaimable[cgroup->is_v2][0]) == UNKNOWN)
        usage.used_bytes = UNKNOWN;
    for (size_t i = 0; i < 3 && reclaimable[cgroup->is_v2][i]; i++)
        usage.page_cache_bytes += known_or(system_text_number(stat, reclaimable[cgroup->is_v2][i]), 0);
    if (usage.used_bytes != UNKNOWN)
        usage.used_bytes = excess(usage.used_bytes, usage.page_cache_bytes);
    read_swap(cgroup, stat, &usage);
    return usage;
}
