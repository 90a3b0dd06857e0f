#include "agent/probes/process.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/cgroup.h"
#include "agent/os/clock.h"
#include "agent/os/notes.h"
#include "agent/os/residency.h"
#include "agent/os/system_files.h"
#include "agent/probes/thread_starts.h"
#include "agent/shared/host.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    CALM_CGROUP_PERIOD_S = 5, /* reading its statistics makes the kernel add them up over all cores */
    MAPPINGS_PER_THREAD = 2,
};

static struct {
    struct descriptor status;
    struct cgroup cgroup;
    struct cgroup_usage group;
    uint64_t others_bytes, other_tasks, next_cgroup_us;
    uint64_t system_thread_limit;
} self = {.status.fd = -1};

static _Atomic uint64_t last_limit_bytes = UNKNOWN, last_headroom_bytes = UNKNOWN, last_spare_threads = UNKNOWN;
static _Atomic Oomen__ThreadLimit last_thread_limit_kind;

/* Again whenever the status file is lost: an application that closes one of our descriptors closes them all. */
static void open_files(void)
{
    static bool has_cgroup;
    self.status = system_file_keep("/proc/self", "status");
    if (self.status.fd < 0)
        return;
    if (has_cgroup)
        cgroup_close(&self.cgroup);
    cgroup_open(&self.cgroup, "/proc/self");
    has_cgroup = true;
    self.system_thread_limit = least(least(system_file_number_at("/proc/sys/kernel", "threads-max"),
                                           system_file_number_at("/proc/sys/kernel", "pid_max")),
                                     system_file_number_at("/proc/sys/vm", "max_map_count") / MAPPINGS_PER_THREAD);
}

static uint64_t status_bytes(const char *status, const char *key)
{
    const uint64_t kib = system_text_number(status, key);
    return kib == UNKNOWN ? UNKNOWN : KIB(kib);
}

static uint64_t soft_limit(__rlimit_resource_t resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : UNKNOWN;
}

static void consider_thread_limit(struct process_usage *usage, Oomen__ThreadLimit kind, uint64_t limit)
{
    if (limit >= usage->thread_limit)
        return;
    usage->thread_limit = limit;
    usage->thread_limit_kind = kind;
}

static void find_thread_limit(struct process_usage *usage)
{
    usage->thread_limit = UNKNOWN;
    if (self.system_thread_limit < UNKNOWN / MAPPINGS_PER_THREAD)
        consider_thread_limit(usage, OOMEN__THREAD_LIMIT__THREAD_LIMIT_SYSTEM, self.system_thread_limit);
    if (getuid() != 0)
        consider_thread_limit(usage, OOMEN__THREAD_LIMIT__THREAD_LIMIT_USER_PROCESSES, soft_limit(RLIMIT_NPROC));
    if (self.group.task_limit != UNKNOWN)
        consider_thread_limit(usage, OOMEN__THREAD_LIMIT__THREAD_LIMIT_CGROUP_PIDS,
                              excess(self.group.task_limit, self.other_tasks));
    if (usage->address_limit_bytes != UNKNOWN && usage->address_bytes != UNKNOWN && usage->threads != UNKNOWN &&
        thread_starts_stack_bytes() != UNKNOWN)
        consider_thread_limit(usage, OOMEN__THREAD_LIMIT__THREAD_LIMIT_ADDRESS_SPACE,
                              usage->threads + excess(usage->address_limit_bytes, usage->address_bytes) /
                                                   most(thread_starts_stack_bytes(), 1));
    last_spare_threads = usage->threads == UNKNOWN ? UNKNOWN : excess(usage->thread_limit, usage->threads);
    last_thread_limit_kind = usage->thread_limit_kind;
}

static void read_cgroup(uint64_t own_bytes, uint64_t own_tasks)
{
    const bool is_calm = own_bytes / 2 + self.others_bytes / 2 < self.group.limit_bytes / 4;
    if (is_calm && clock_us() < self.next_cgroup_us)
        return;
    self.next_cgroup_us = clock_us() + SECONDS_US(CALM_CGROUP_PERIOD_S);
    self.group = cgroup_read(&self.cgroup);
    self.others_bytes = self.group.used_bytes == UNKNOWN ? 0 : excess(self.group.used_bytes, own_bytes);
    self.other_tasks = self.group.tasks == UNKNOWN ? 0 : excess(self.group.tasks, own_tasks);
}

static void read_resident(struct process_usage *usage, const char *status, uint64_t heap_committed_bytes)
{
    uint64_t shared_bytes = status_bytes(status, "RssShmem:");
    usage->anonymous_bytes = shared_bytes == UNKNOWN ? UNKNOWN : status_bytes(status, "RssAnon:");
    if (usage->anonymous_bytes == UNKNOWN) {
        usage->resident_bytes = status_bytes(status, "VmRSS:");
        return;
    }
    /* ZGC's heap is shared memory, which it may map three times. */
    if (hotspot_has(HOTSPOT_SPACES) && heap_shape.collector == COLLECTOR_Z) {
        usage->heap_resident_bytes = least(shared_bytes, heap_committed_bytes);
        usage->anonymous_bytes += usage->heap_resident_bytes;
        shared_bytes = 0;
    } else if (hotspot_has(HOTSPOT_SPACES)) {
        usage->heap_resident_bytes = residency_of_heap(usage->anonymous_bytes, heap_committed_bytes);
    }
    usage->resident_bytes = usage->anonymous_bytes + shared_bytes;
}

/* Where the kernel gives one sum, as gVisor and Linux before 4.5 do, that sum includes mapped files. */
static void trust_sum_where_safe(struct process_usage *usage)
{
    const bool counts_files = host.options.limit_bytes || usage->limit_bytes == UNKNOWN;
    if (hotspot_has(HOTSPOT_SPACES) && heap_shape.collector == COLLECTOR_Z)
        usage->resident_bytes = UNKNOWN;
    else if (!counts_files && usage->resident_bytes != UNKNOWN)
        usage->resident_bytes =
            self.group.used_bytes == UNKNOWN ? UNKNOWN : least(usage->resident_bytes, self.group.used_bytes);
}

struct process_usage process_read(uint64_t heap_committed_bytes)
{
    if (!descriptor_check(&self.status))
        open_files();
    struct process_usage usage;
    memset(&usage, 0xFF, sizeof usage); /* all UNKNOWN */
    char status[8192];
    if (!system_file_read(&self.status, status, sizeof status)) {
        notes_add(
            "/proc/self/status could not be read, so the process's memory, its threads and their limits are unknown.");
        return usage;
    }
    usage.address_bytes = status_bytes(status, "VmSize:");
    usage.address_limit_bytes = soft_limit(RLIMIT_AS);
    usage.threads = system_text_number(status, "Threads:");
    read_resident(&usage, status, heap_committed_bytes);
    read_cgroup(usage.resident_bytes, usage.threads);
    if (host.options.limit_bytes)
        usage.limit_bytes = host.options.limit_bytes;
    else if (self.group.limit_bytes != UNKNOWN)
        usage.limit_bytes = excess(self.group.limit_bytes, self.others_bytes);

    if (usage.anonymous_bytes == UNKNOWN) {
        notes_add("The kernel does not say which resident memory is anonymous, so native memory is unknown.");
        trust_sum_where_safe(&usage);
    } else if (host.options.limit_bytes || usage.limit_bytes == UNKNOWN) {
        const uint64_t file_bytes = status_bytes(status, "RssFile:");
        usage.resident_bytes = file_bytes == UNKNOWN ? UNKNOWN : usage.resident_bytes + file_bytes;
    }
    last_limit_bytes = usage.limit_bytes;
    last_headroom_bytes = usage.limit_bytes == UNKNOWN || usage.resident_bytes == UNKNOWN
                              ? UNKNOWN
                              : excess(usage.limit_bytes, usage.resident_bytes);
    find_thread_limit(&usage);
    return usage;
}

uint64_t process_limit_bytes(void)
{
    return last_limit_bytes;
}

uint64_t process_headroom_bytes(void)
{
    return last_headroom_bytes;
}

uint64_t process_spare_threads(void)
{
    return last_spare_threads;
}

Oomen__ThreadLimit process_thread_limit_kind(void)
{
    return last_thread_limit_kind;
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
