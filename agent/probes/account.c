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
    LONGEST_COUNT_MS = 20,
};

struct tenant {
    struct name name;
    uint64_t named_at_bytes;
};

static struct {
    struct tenant tmpfs, program;
    struct pace naming, counting;
    uint64_t malloc_kept_bytes;
    bool is_count_too_slow;
} self = {.malloc_kept_bytes = UNKNOWN};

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

/* The count holds up threads that call malloc, so it begins only when native memory rises, and ends if it is slow. */
static void count_malloc(const struct process_usage *process)
{
    if (self.is_count_too_slow || !native_is_armed() || !pace_begin(&self.counting, false))
        return;
    self.malloc_kept_bytes = allocator_kept_bytes(process->anonymous_bytes);
    pace_end(&self.counting, CPU_SHARE);
    self.is_count_too_slow = self.counting.next_us > clock_us() + CPU_SHARE * MS_US(LONGEST_COUNT_MS);
    if (self.is_count_too_slow)
        self.malloc_kept_bytes = UNKNOWN;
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
        SET(message, limit_bytes,
            process->limit_bytes + (process->others_bytes == UNKNOWN ? 0 : process->others_bytes));
    }
    if (has_time) {
        name_tenants(process, message->limit_bytes);
        count_malloc(process);
    }
    SET_KNOWN(message, tmpfs_bytes, process->tmpfs_bytes);
    SET_KNOWN(message, other_process_bytes, process->other_process_bytes);
    SET_KNOWN(message, malloc_kept_bytes, self.malloc_kept_bytes);
    message->tmpfs_mount = kept_name(&account->tmpfs_mount, &self.tmpfs.name);
    message->program = kept_name(&account->program, &self.program.name);
}
