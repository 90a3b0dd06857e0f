#include "agent/probes/process.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/os/notes.h"
#include "agent/os/residency.h"
#include "agent/shared/host.h"

#include "agent/os/process_status.h"
#include "agent/shared/latest.h"
#include <string.h>

enum {
    CALM_CGROUP_PERIOD_S = 5, /* reading its statistics makes the kernel add them up over all cores */
    NOTABLE_RISE_SHARE = 200,
};

static struct {
    struct cgroup_usage group;
    uint64_t others_bytes, tmpfs_bytes, other_process_bytes, other_tasks, next_cgroup_us;
    uint64_t swapped_bytes; /* the group's, or failing that the process's */
} self;

static void consider_thread_limit(struct process_usage *usage, Oomen__ThreadLimit kind, uint64_t limit)
{
    if (limit >= usage->thread_limit)
        return;
    usage->thread_limit = limit;
    usage->thread_limit_kind = kind;
}

static void find_thread_limit(struct process_usage *usage, const struct process_status *status)
{
    usage->thread_limit = UNKNOWN;
    consider_thread_limit(usage, OOMEN__THREAD_LIMIT__THREAD_LIMIT_SYSTEM, status->system_thread_limit);
    consider_thread_limit(usage, OOMEN__THREAD_LIMIT__THREAD_LIMIT_USER_PROCESSES, status->user_thread_limit);
    if (self.group.task_limit != UNKNOWN)
        consider_thread_limit(usage, OOMEN__THREAD_LIMIT__THREAD_LIMIT_CGROUP_PIDS,
                              excess(self.group.task_limit, self.other_tasks));
    if (usage->address_limit_bytes != UNKNOWN && usage->address_bytes != UNKNOWN && usage->threads != UNKNOWN &&
        latest.new_stack_bytes != UNKNOWN)
        consider_thread_limit(usage, OOMEN__THREAD_LIMIT__THREAD_LIMIT_ADDRESS_SPACE,
                              usage->threads + excess(usage->address_limit_bytes, usage->address_bytes) /
                                                   most(latest.new_stack_bytes, 1));
    latest.spare_threads = usage->threads == UNKNOWN ? UNKNOWN : excess(usage->thread_limit, usage->threads);
    latest.thread_limit_kind = usage->thread_limit_kind;
}

static uint64_t beyond_own(uint64_t all, uint64_t own)
{
    return all == UNKNOWN || own == UNKNOWN ? UNKNOWN : excess(all, own);
}

/* Shared memory is charged to the cgroup that first touched it, which need not be this one. */
static uint64_t charged_own_bytes(const struct process_usage *usage)
{
    if (usage->anonymous_bytes == UNKNOWN)
        return usage->resident_bytes;
    return usage->anonymous_bytes + least(usage->resident_bytes - usage->anonymous_bytes, self.group.shared_bytes);
}

static bool heap_is_shared(void)
{
    return hotspot_has(HOTSPOT_SPACES) && gc_traits.heap_is_shared_memory;
}

/* The kernel does not say whose the rest of a group's swap is, so it goes by what each has in memory. */
static void share_out_swap(const struct process_usage *usage, const struct process_status *status)
{
    if (self.tmpfs_bytes == UNKNOWN || self.other_process_bytes == UNKNOWN)
        return;
    const uint64_t heap_bytes = heap_is_shared() ? excess(usage->heap_resident_bytes, self.group.shared_bytes) : 0;
    const double swapped_bytes = (double)excess(self.swapped_bytes, status->swapped_bytes + heap_bytes);
    const double factor = 1 + swapped_bytes / (double)most(self.tmpfs_bytes + self.other_process_bytes, MIB(1));
    self.tmpfs_bytes = (uint64_t)((double)self.tmpfs_bytes * factor);
    self.other_process_bytes = (uint64_t)((double)self.other_process_bytes * factor);
}

static void read_cgroup(const struct process_usage *usage, const struct process_status *status)
{
    const bool is_calm = usage->resident_bytes / 2 + self.others_bytes / 2 < self.group.limit_bytes / 4;
    if (is_calm && clock_us() < self.next_cgroup_us)
        return;
    const uint64_t earlier_bytes = self.others_bytes;
    self.group = process_cgroup_read();
    self.swapped_bytes = known_or(self.group.swapped_bytes, status->swapped_bytes);
    self.others_bytes = self.group.used_bytes == UNKNOWN
                            ? 0
                            : excess(self.group.used_bytes + self.swapped_bytes, charged_own_bytes(usage));
    self.tmpfs_bytes =
        beyond_own(self.group.shared_bytes, heap_is_shared() ? usage->heap_resident_bytes : status->shared_bytes);
    self.other_process_bytes = beyond_own(self.group.anonymous_bytes, status->anonymous_bytes);
    share_out_swap(usage, status);
    self.other_tasks = self.group.tasks == UNKNOWN ? 0 : excess(self.group.tasks, status->threads);
    if (excess(self.others_bytes, earlier_bytes) < self.group.limit_bytes / NOTABLE_RISE_SHARE)
        self.next_cgroup_us = clock_us() + SECONDS_US(CALM_CGROUP_PERIOD_S);
}

static void find_memory_limit(struct process_usage *usage, const struct process_status *status)
{
    const uint64_t swap_bytes = cgroup_swap_room_bytes(&self.group, status->swapped_bytes, status->free_swap_bytes);
    const uint64_t whole_bytes = self.group.limit_bytes == UNKNOWN ? UNKNOWN : self.group.limit_bytes + swap_bytes;
    const uint64_t by_cgroup = beyond_own(whole_bytes, self.others_bytes);
    /* When the whole machine is short, the kernel swaps whatever the swappiness. */
    const uint64_t free_swap_bytes =
        least(status->free_swap_bytes, excess(self.group.swap_limit_bytes, self.swapped_bytes));
    const uint64_t by_machine = usage->anonymous_bytes == UNKNOWN || status->available_bytes == UNKNOWN
                                    ? UNKNOWN
                                    : usage->resident_bytes + status->available_bytes + free_swap_bytes;
    if (host.options.limit_bytes) {
        usage->limit_bytes = usage->set_limit_bytes = host.options.limit_bytes;
        usage->limit_kind = OOMEN__LIMIT_KIND__LIMIT_OPTION;
    } else if (by_machine < by_cgroup) {
        usage->limit_bytes = usage->set_limit_bytes = by_machine;
        usage->limit_kind = OOMEN__LIMIT_KIND__LIMIT_MACHINE;
    } else if (by_cgroup != UNKNOWN) {
        usage->limit_bytes = by_cgroup;
        usage->set_limit_bytes = self.group.limit_bytes;
        usage->swap_limit_bytes = swap_bytes ? swap_bytes : UNKNOWN;
        usage->resident_bytes = charged_own_bytes(usage);
        usage->limit_kind =
            self.group.is_throttled_first ? OOMEN__LIMIT_KIND__LIMIT_CGROUP_HIGH : OOMEN__LIMIT_KIND__LIMIT_CGROUP;
        if (self.group.used_bytes != UNKNOWN && usage->anonymous_bytes != UNKNOWN) {
            usage->others_bytes = least(self.others_bytes, whole_bytes);
            usage->swapped_bytes = self.swapped_bytes;
            usage->page_cache_bytes = self.group.page_cache_bytes;
            usage->tmpfs_bytes = self.tmpfs_bytes;
            usage->other_process_bytes = self.other_process_bytes;
        }
    }
}

static void read_resident(struct process_usage *usage, const struct process_status *status,
                          uint64_t heap_committed_bytes)
{
    uint64_t shared_bytes = status->shared_bytes;
    usage->anonymous_bytes = shared_bytes == UNKNOWN ? UNKNOWN : status->anonymous_bytes;
    if (usage->anonymous_bytes == UNKNOWN) {
        usage->resident_bytes = status->resident_bytes;
        return;
    }
    const bool is_by_kernel = !host.options.limit_bytes;
    usage->swapped_bytes = status->swapped_bytes;
    usage->anonymous_bytes += status->swapped_bytes;
    /* ZGC's heap is shared memory, which it may map three times. The kernel charges for it once it is committed. */
    if (heap_is_shared()) {
        usage->heap_resident_bytes = is_by_kernel && heap_committed_bytes != UNKNOWN
                                         ? heap_committed_bytes
                                         : least(shared_bytes, heap_committed_bytes);
        usage->anonymous_bytes += usage->heap_resident_bytes;
        shared_bytes = 0;
    } else if (hotspot_has(HOTSPOT_SPACES)) {
        usage->heap_resident_bytes =
            residency_of_heap(heap_shape.low, heap_shape.high, usage->anonymous_bytes, heap_committed_bytes);
    }
    usage->resident_bytes = usage->anonymous_bytes + shared_bytes;
}

/* Where the kernel gives one sum, as gVisor and Linux before 4.5 do, that sum includes mapped files. */
static void trust_sum_where_safe(struct process_usage *usage)
{
    const bool counts_files = host.options.limit_bytes || usage->limit_bytes == UNKNOWN;
    if (heap_is_shared())
        usage->resident_bytes = UNKNOWN;
    else if (!counts_files && usage->resident_bytes != UNKNOWN)
        usage->resident_bytes =
            self.group.used_bytes == UNKNOWN ? UNKNOWN : least(usage->resident_bytes, self.group.used_bytes);
}

struct process_usage process_read(uint64_t heap_committed_bytes)
{
    struct process_usage usage;
    memset(&usage, 0xFF, sizeof usage); /* all UNKNOWN */
    struct process_status status;
    if (!process_status_read(&status))
        return usage;
    usage.address_bytes = status.address_bytes;
    usage.address_limit_bytes = status.address_limit_bytes;
    usage.threads = status.threads;
    read_resident(&usage, &status, heap_committed_bytes);
    usage.mapping_limit = status.mapping_limit;
    read_cgroup(&usage, &status);
    find_memory_limit(&usage, &status);

    if (usage.anonymous_bytes == UNKNOWN) {
        notes_add("The kernel does not say which resident memory is anonymous, so native memory is unknown.");
        trust_sum_where_safe(&usage);
    } else if (host.options.limit_bytes || usage.limit_bytes == UNKNOWN) {
        usage.resident_bytes = status.file_bytes == UNKNOWN ? UNKNOWN : usage.resident_bytes + status.file_bytes;
    }
    latest.process_limit_bytes = usage.limit_bytes;
    latest.process_headroom_bytes = usage.limit_bytes == UNKNOWN || usage.resident_bytes == UNKNOWN
                                        ? UNKNOWN
                                        : excess(usage.limit_bytes, usage.resident_bytes);
    find_thread_limit(&usage, &status);
    return usage;
}
