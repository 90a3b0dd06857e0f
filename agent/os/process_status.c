#include "agent/os/process_status.h"

#include "agent/os/notes.h"
#include "agent/os/numbers.h"
#include "agent/os/system_files.h"
#include <sys/resource.h>
#include <unistd.h>

enum { MAPPINGS_PER_THREAD = 2 };

static struct {
    struct descriptor status, machine;
    struct cgroup cgroup;
    uint64_t system_thread_limit, mapping_limit;
    bool has_cgroup, is_cgroup_current, has_swap;
} self = {.status.fd = -1, .machine.fd = -1};

/* Again whenever the status file is lost: an application that closes one of our descriptors closes them all. */
static void open_files(void)
{
    self.status = system_file_keep("/proc/self", "status");
    if (self.status.fd < 0)
        return;
    self.is_cgroup_current = false;
    descriptor_close(&self.machine);
    self.machine = system_file_keep("/proc", "meminfo");
    self.mapping_limit = system_file_number_at("/proc/sys/vm", "max_map_count");
    self.system_thread_limit = least(least(system_file_number_at("/proc/sys/kernel", "threads-max"),
                                           system_file_number_at("/proc/sys/kernel", "pid_max")),
                                     self.mapping_limit / MAPPINGS_PER_THREAD);
}

static void open_cgroup(bool has_swap)
{
    if (self.has_cgroup)
        cgroup_close(&self.cgroup);
    const uint64_t swappiness = has_swap ? known_or(system_file_number_at("/proc/sys/vm", "swappiness"), 1) : UNKNOWN;
    cgroup_open(&self.cgroup, "/proc/self", swappiness);
    self.has_cgroup = self.is_cgroup_current = true;
    self.has_swap = has_swap;
}

static uint64_t status_bytes(const char *status, const char *key)
{
    const uint64_t kib = system_text_number(status, key);
    return kib == UNKNOWN ? UNKNOWN : KIB(kib);
}

static uint64_t soft_limit(int resource)
{
    struct rlimit limit;
    return getrlimit((unsigned)resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : UNKNOWN;
}

bool process_status_read(struct process_status *status)
{
    if (!descriptor_check(&self.status))
        open_files();
    char text[8192];
    if (!system_file_read(&self.status, text, sizeof text)) {
        notes_add(
            "/proc/self/status could not be read, so the process's memory, its threads and their limits are unknown.");
        return false;
    }
    *status = (struct process_status){
        .resident_bytes = status_bytes(text, "VmRSS:"),
        .anonymous_bytes = status_bytes(text, "RssAnon:"),
        .shared_bytes = status_bytes(text, "RssShmem:"),
        .file_bytes = status_bytes(text, "RssFile:"),
        .address_bytes = status_bytes(text, "VmSize:"),
        .address_limit_bytes = soft_limit(RLIMIT_AS),
        .threads = system_text_number(text, "Threads:"),
        .user_thread_limit = getuid() == 0 ? UNKNOWN : soft_limit(RLIMIT_NPROC),
        .system_thread_limit =
            self.system_thread_limit < UNKNOWN / MAPPINGS_PER_THREAD ? self.system_thread_limit : UNKNOWN,
        .mapping_limit = self.mapping_limit,
        .swapped_bytes = known_or(status_bytes(text, "VmSwap:"), 0),
    };
    system_file_read(&self.machine, text, sizeof text);
    status->available_bytes = status_bytes(text, "MemAvailable:");
    status->free_swap_bytes = known_or(status_bytes(text, "SwapFree:"), 0);
    const bool has_swap = known_or(status_bytes(text, "SwapTotal:"), 0) > 0;
    if (!self.is_cgroup_current || (has_swap && !self.has_swap))
        open_cgroup(has_swap);
    return true;
}

struct cgroup_usage process_cgroup_read(void)
{
    return cgroup_read(&self.cgroup);
}

void process_cgroup_members(char *text, size_t size_bytes)
{
    system_file_read(&self.cgroup.members, text, size_bytes);
}
