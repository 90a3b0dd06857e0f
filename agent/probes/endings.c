#include "agent/probes/endings.h"

#include "agent/os/numbers.h"
#include "agent/shared/host.h"

#include "agent/os/imports.h"
#include "agent/probes/crashes.h"
#include "agent/probes/memory_errors.h"
#include "agent/probes/threads.h"

#include "agent/shared/inbox.h"
#include <signal.h>
#include <stdlib.h>

enum way_out { BY_EXIT, BY_QUICK_EXIT, BY_ABORT, WAY_COUNT };

static struct import_hook hooks[WAY_COUNT];
static _Atomic bool has_ended, owes_threads;

static void note_end(uint64_t exit_status, uint64_t signal_number)
{
    if (host_is_forked())
        return;
    has_ended = true;
    if (atomic_exchange(&owes_threads, false))
        threads_record_without_jvmti();
    if (signal_number == UNKNOWN)
        memory_errors_report_startup_oom();
    Oomen__End end = OOMEN__END__INIT;
    SET(&end, exited, true);
    SET_KNOWN(&end, exit_status, exit_status);
    SET_KNOWN(&end, signal, signal_number);
    if (!host.is_closing)
        SET(&end, skipped_shutdown, true);
    crashes_describe(&end);
    inbox_report_end(&end);
}

static void exit_hook(int status)
{
    note_end((uint8_t)status, UNKNOWN);
    ((void (*)(int))import_next(&hooks[BY_EXIT]))(status);
}

static void quick_exit_hook(int status)
{
    note_end((uint8_t)status, UNKNOWN);
    ((void (*)(int))import_next(&hooks[BY_QUICK_EXIT]))(status);
}

static void abort_hook(void)
{
    note_end(UNKNOWN, SIGABRT);
    import_next (&hooks[BY_ABORT])();
}

/* With the heap still full the launcher cannot shut the JVM down, and just returns from main. This must be
 * registered after libjvm's destructors, so as to run before them: the collector's threads crash if they outlast those.
 */
static void note_process_exit(void)
{
    if (!has_ended)
        note_end(UNKNOWN, UNKNOWN);
}

void endings_watch(void)
{
    (void)atexit(note_process_exit);
    hooks[BY_EXIT] = (struct import_hook){"exit", (import_fn *)exit_hook};
    hooks[BY_QUICK_EXIT] = (struct import_hook){"_exit", (import_fn *)quick_exit_hook};
    hooks[BY_ABORT] = (struct import_hook){"abort", abort_hook};
    if (!host.options.internals)
        return;
    imports_hook(imports_is_libjvm, hooks, WAY_COUNT);
    crashes_watch();
}

void endings_note_death(void)
{
    note_end(UNKNOWN, UNKNOWN);
}

void endings_put_off_death(void)
{
    owes_threads = true;
}
