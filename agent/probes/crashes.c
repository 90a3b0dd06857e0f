#include "agent/probes/crashes.h"

#include "agent/os/clock.h"
#include "agent/os/imports.h"
#include "agent/os/numbers.h"
#include "agent/probes/failures.h"
#include "agent/shared/host.h"
#include "proto/names.h"

#include "agent/shared/inbox.h"
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { HEAD_BYTES = 2048 };

static const char FOR_MEMORY[] = "# There is insufficient memory for the Java Runtime Environment";
static const char FOR_FAULT[] = "# A fatal error has been detected by the Java Runtime Environment";

static struct import_hook write_hook;

/* The head of the report, which comes in many small writes from the one thread that the JVM lets report. */
static struct {
    _Atomic bool has_begun;
    _Atomic pthread_t writer;
    bool is_for_memory, is_read;
    size_t length;
    char head[HEAD_BYTES];
    struct name fault;
} crash;

/* The rest of the line after the mark, once all of it has come. */
static struct raw_text line_after(const char *mark)
{
    const char *start = strstr(crash.head, mark);
    const char *end = start ? strchr(start += strlen(mark), '\n') : NULL;
    return end ? (struct raw_text){start, (size_t)(end - start)} : (struct raw_text){0};
}

static void report_lack_of_memory(struct raw_text reason)
{
    if (!failures_admit(OOMEN__AREA__AREA_NATIVE, true))
        return;
    struct failure failure;
    failure_start(&failure, OOMEN__AREA__AREA_NATIVE, "There is insufficient memory for the Java Runtime Environment");
    SET(&failure.message, fatal, true);
    const size_t digits = strcspn(reason.bytes, "123456789\n");
    if (digits < reason.length)
        SET(&failure.message, request_bytes, strtoull(reason.bytes + digits, NULL, 10));
    failures_report(&failure, WALK_INSIDE_JVM, 0);
}

static void describe_fault(struct raw_text frame)
{
    const struct raw_text signal = line_after("#  SIG");
    if (signal.bytes) {
        name_add(&crash.fault, "SIG");
        name_add_raw(&crash.fault, (struct raw_text){signal.bytes, strcspn(signal.bytes, " \n")});
    } else {
        name_add(&crash.fault, "an internal error");
    }
    /* A letter for the kind of frame comes first. */
    const size_t skipped = frame.length > 1 ? 1 + strspn(frame.bytes + 1, " ") : frame.length;
    if (skipped < frame.length) {
        name_add(&crash.fault, " in ");
        name_add_raw(&crash.fault, (struct raw_text){frame.bytes + skipped, frame.length - skipped});
    }
}

/* The end is recorded at once, because the rest of the report may hang, or -XX:OnError may kill the process. */
static void read_head(const char *bytes, size_t size_bytes)
{
    const size_t added = least(size_bytes, HEAD_BYTES - 1 - crash.length);
    memcpy(crash.head + crash.length, bytes, added);
    crash.length += added;
    const struct raw_text line = line_after(crash.is_for_memory ? "\n# " : "# Problematic frame:\n# ");
    if (!line.bytes && added == size_bytes)
        return;
    crash.is_read = true;
    if (crash.is_for_memory)
        report_lack_of_memory(line.bytes ? line : raw_text_of(""));
    else
        describe_fault(line);
    Oomen__End end = OOMEN__END__INIT;
    crashes_describe(&end);
    inbox_report_end(&end);
}

static void watch_text(struct raw_text text)
{
    const bool is_for_memory = raw_text_starts_with(text, FOR_MEMORY);
    if ((is_for_memory || raw_text_starts_with(text, FOR_FAULT)) && !host_is_forked() &&
        !atomic_exchange(&crash.has_begun, true)) {
        crash.is_for_memory = is_for_memory;
        crash.writer = pthread_self();
    }
    if (crash.has_begun && pthread_equal(crash.writer, pthread_self()) && !crash.is_read)
        read_head(text.bytes, text.length);
}

static ssize_t watch_write(int fd, const void *bytes, size_t size_bytes)
{
    const ssize_t written = ((ssize_t(*)(int, const void *, size_t))import_next(&write_hook))(fd, bytes, size_bytes);
    const int saved_errno = errno;
    /* Only bytes that the kernel has taken are known to be readable. */
    if (written > 0)
        watch_text((struct raw_text){bytes, (size_t)written});
    errno = saved_errno;
    return written;
}

void crashes_watch(void)
{
    write_hook = (struct import_hook){"write", (import_fn *)watch_write};
    imports_hook(imports_is_libjvm, &write_hook, 1);
}

void crashes_describe(Oomen__End *end)
{
    if (!crash.has_begun)
        return;
    SET(end, crashed, true);
    end->fault = crash.fault.length ? crash.fault.text : NULL;
}
