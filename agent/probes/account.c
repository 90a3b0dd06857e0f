#include "agent/probes/account.h"

#include "agent/os/allocator.h"
#include "agent/os/clock.h"
#include "agent/os/numbers.h"
#include "agent/os/process_status.h"
#include "agent/os/tenants.h"
#include "agent/probes/native.h"
#include "agent/shared/host.h"

enum {
    CPU_SHARE = 1000,
    NAMED_SHARE = 10,   /* of the limit: a smaller tenant gets no name */
    RENAMED_SHARE = 20, /* of the limit: a smaller change leaves the name as it is */
    CALM_CPU_SHARE = 20000,
    LONGEST_COUNT_MS = 20,
    LONGEST_CALM_COUNT_MS = 2,
    RECOUNTED_BYTES = 1024 * 1024, /* until the process's size has changed by this much, a calm count stands */
};

struct tenant {
    struct name name;
    uint64_t named_at_bytes;
};

static struct {
    struct tenant tmpfs, program;
    struct pace naming, counting;
    struct allocator_usage malloc;
    uint64_t counted_at_bytes, count_us;
    bool was_count_calm;
} self = {.malloc = {UNKNOWN, UNKNOWN}};

static bool needs_name(const struct tenant *tenant, uint64_t bytes, uint64_t limit_bytes)
{
    return bytes != UNKNOWN && bytes >= limit_bytes / NAMED_SHARE &&
           most(bytes, tenant->named_at_bytes) - least(bytes, tenant->named_at_bytes) >= limit_bytes / RENAMED_SHARE;
}

static void name_tenants(const struct process_usage *process, uint64_t limit_bytes)
{
    const bool names_tmpfs = needs_name(&self.tmpfs, process->tmpfs_bytes, limit_bytes);
    const bool names_program = needs_name(&self.program, process->other_process_bytes, limit_bytes);
    if (!(names_tmpfs || names_program) || !pace_begin(&self.naming, false))
        return;
    if (names_tmpfs) {
        tenants_name_tmpfs(process->tmpfs_bytes, &self.tmpfs.name);
        self.tmpfs.named_at_bytes = process->tmpfs_bytes;
    }
    if (names_program) {
        char members[2048];
        process_cgroup_members(members, sizeof members);
        tenants_name_program(members, process->other_process_bytes, &self.program.name);
        self.program.named_at_bytes = process->other_process_bytes;
    }
    pace_end(&self.naming, CPU_SHARE);
}

/* The count holds up threads that call malloc, so it ends once it is slow. Until native memory rises it is calm: it is
 * rarer, and must be quicker. */
static void count_malloc(const struct process_usage *process)
{
    const bool is_calm = !native_is_armed();
    if (self.count_us > MS_US(is_calm ? LONGEST_CALM_COUNT_MS : LONGEST_COUNT_MS)) {
        self.malloc = (struct allocator_usage){UNKNOWN, UNKNOWN};
        return;
    }
    if (!host.is_live || (is_calm && distance(process->anonymous_bytes, self.counted_at_bytes) < RECOUNTED_BYTES) ||
        !pace_begin(&self.counting, self.was_count_calm && !is_calm))
        return;
    self.malloc = allocator_count(process->anonymous_bytes);
    const uint64_t share = is_calm ? CALM_CPU_SHARE : CPU_SHARE;
    pace_end(&self.counting, share);
    self.count_us = excess(self.counting.next_us, clock_us()) / share;
    self.counted_at_bytes = process->anonymous_bytes;
    self.was_count_calm = is_calm;
}

static char *kept_name(struct name *copy, const struct name *name)
{
    return name->length ? (*copy = *name, copy->text) : NULL;
}

void account_read(struct account *account, const struct process_usage *process, bool has_time)
{
    Oomen__Account *message = &account->message;
    oomen__account__init(message);
    if (process->limit_bytes != UNKNOWN) {
        SET(message, limit_kind, process->limit_kind);
        SET(message, limit_bytes, process->set_limit_bytes);
        SET_KNOWN(message, swap_limit_bytes, process->swap_limit_bytes);
    }
    if (has_time) {
        name_tenants(process, message->limit_bytes);
        count_malloc(process);
    }
    SET_KNOWN(message, tmpfs_bytes, process->tmpfs_bytes);
    SET_KNOWN(message, other_process_bytes, process->other_process_bytes);
    SET_KNOWN(message, swapped_bytes, process->swapped_bytes);
    SET_KNOWN(message, page_cache_bytes, process->page_cache_bytes);
    SET_KNOWN(message, malloc_used_bytes, self.malloc.used_bytes);
    SET_KNOWN(message, malloc_kept_bytes, self.malloc.kept_bytes);
    message->tmpfs_mount = kept_name(&account->tmpfs_mount, &self.tmpfs.name);
    message->program = kept_name(&account->program, &self.program.name);
}
