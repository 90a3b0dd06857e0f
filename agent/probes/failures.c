#include "agent/probes/failures.h"

#include "agent/heap/walk_budget.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/shared/host.h"
#include "proto/thread_names.h"

#include "agent/os/task.h"
#include "agent/shared/inbox.h"
#include <string.h>

enum {
    REPORT_SPACING_MS = 1000,
    RECORDER_WAIT_MS = 1000,
    TURN_WAIT_MS = 1000, /* besides the walk */
};

static struct area_failures {
    _Atomic uint64_t count, reported_count, reported_at_us;
    struct name message; /* of the last one reported */
    uint64_t request_bytes;
} areas[FAILING_AREAS];

static _Atomic uint32_t is_reporting;

/* The JVM tells the two apart only in its message. */
static Oomen__FailureKind kind_of(const char *message)
{
    return strstr(message, "exceeds VM limit") ? OOMEN__FAILURE_KIND__FAILURE_ARRAY_LIMIT
                                               : OOMEN__FAILURE_KIND__FAILURE_EXHAUSTED;
}

void failure_start(struct failure *failure, Oomen__Area area, const char *message)
{
    oomen__failure__init(&failure->message);
    failure->message.area = area;
    SET(&failure->message, kind, kind_of(message));
    failure->message.stack = failure->stack;
    failure->message.entered_by = failure->entered_by;
    failure->text_bytes = 0;
    struct name name;
    name_add(name_clear(&name), message);
    failure->message.message = failure_keep(failure, &name);
}

char *failure_keep(struct failure *failure, const struct name *name)
{
    if (name->length >= sizeof failure->texts - failure->text_bytes)
        return NULL;
    char *kept = memcpy(failure->texts + failure->text_bytes, name->text, name->length + 1);
    failure->text_bytes += name->length + 1;
    return kept;
}

void failure_add_frame(struct failure *failure, char **frames, size_t *count, const struct name *name)
{
    if (*count < FAILURE_FRAMES_MAX && (frames[*count] = failure_keep(failure, name)))
        ++*count;
}

void failure_name_thread(struct failure *failure, thread_ptr thread, bool is_own)
{
    struct name name;
    name_clear(&name);
    if (hotspot_has(HOTSPOT_OBJECTS) && !gc_traits.colours_references)
        object_name_thread(thread_object(thread), &name);
    if (name.length == 0 && is_own) {
        task_add_own_name(&name);
        thread_name_screen(&name);
    }
    failure->message.thread = name.length ? failure_keep(failure, &name) : NULL;
}

/* A thread that went on at once could unwind the stack that holds the evidence, or end the JVM. */
static bool take_turn(void)
{
    const uint64_t deadline_us = clock_us() + MS_US(TURN_WAIT_MS) + walk_budget_at_failure_us();
    while (atomic_exchange(&is_reporting, 1))
        if (!wait_while(&is_reporting, 1, deadline_us))
            return false;
    return true;
}

static void end_turn(void)
{
    is_reporting = 0;
    wake_all(&is_reporting);
}

bool failures_admit(Oomen__Area area, bool is_fatal)
{
    struct area_failures *failures = &areas[area];
    if (!host.is_recording || host.is_closing)
        return false;
    failures->count++;
    if (!take_turn())
        return false;
    if (is_fatal || !failures->reported_count || clock_us() >= failures->reported_at_us + MS_US(REPORT_SPACING_MS))
        return true;
    end_turn();
    return false;
}

static bool has_holders(Oomen__Area area)
{
    return area != OOMEN__AREA__AREA_THREADS && area != OOMEN__AREA__AREA_NATIVE && host.options.holders &&
           walker_is_possible();
}

void failures_report(struct failure *failure, enum walk_mode mode, uint64_t longest_walk_us)
{
    const Oomen__Area area = failure->message.area;
    struct area_failures *failures = &areas[area];
    SET(&failure->message, count, failures->reported_count ? failures->count : 1);
    failures->reported_count = failure->message.count;
    name_add(name_clear(&failures->message), failure->message.message);
    failures->request_bytes = failure->message.has_request_bytes ? failure->message.request_bytes : UNKNOWN;
    const enum failure_reply reply =
        inbox_report_failure(&failure->message, has_holders(area), clock_us() + MS_US(RECORDER_WAIT_MS));
    if (reply == REPLY_WALK)
        walker_run_and_post(&(struct walk_order){mode, longest_walk_us, true});
    if (reply != REPLY_REPEAT)
        inbox_request_verdict(area, reply == REPLY_WALK);
    if (reply == REPLY_WALK || reply == REPLY_VERDICT)
        inbox_sync(clock_us() + MS_US(RECORDER_WAIT_MS));
    failures->reported_at_us = clock_us();
    end_turn();
}

void failures_record_repeats(failure_recorder *record, bool is_ending)
{
    for (Oomen__Area area = OOMEN__AREA__AREA_HEAP; area < (Oomen__Area)FAILING_AREAS; area++) {
        struct area_failures *failures = &areas[area];
        const uint64_t count = failures->count;
        if (is_reporting || !failures->reported_count || count <= failures->reported_count ||
            (!is_ending && clock_us() < failures->reported_at_us + (uint64_t)2 * MS_US(REPORT_SPACING_MS)))
            continue;
        Oomen__Failure failure = OOMEN__FAILURE__INIT;
        failure.area = area;
        struct name message = failures->message;
        message.text[NAME_BYTES - 1] = '\0'; /* a new failure may be writing it */
        failure.message = message.text;
        SET(&failure, kind, kind_of(message.text));
        SET_KNOWN(&failure, request_bytes, failures->request_bytes);
        SET(&failure, count, count);
        failures->reported_count = count;
        record(RECORD_OF(failure, FAILURE, &failure));
    }
}
