#include "agent/recorder/alert_log.h"

#include "agent/os/clock.h"
#include "agent/os/descriptor.h"
#include "agent/recorder/thrashing_verdict.h"
#include "agent/recorder/trace_output.h"
#include "agent/shared/host.h"
#include "agent/sinks/log.h"

#include "agent/recorder/repeats.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TEXT_BYTES = 3072,
    TERMINATION_BYTES = 1024, /* a pod's containers share 12 KiB */
    ALERTS_AT_ONCE = 16,
};

static struct {
    struct descriptor termination;
    uint32_t warned; /* a bit per area */
    uint64_t refreshed_at_us;
    bool has_told_misfit;
} alerts = {.termination.fd = -1};

void alert_log_open(void)
{
    const char *path = host.options.termination_file;
    if (*path) {
        alerts.termination = descriptor_adopt(open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600));
        if (alerts.termination.fd < 0)
            log_say("cannot write the termination message to %s: %s", path, strerror(errno));
    } else if (getenv("KUBERNETES_SERVICE_HOST")) {
        alerts.termination = descriptor_adopt(open("/dev/termination-log", O_WRONLY | O_CLOEXEC));
    }
}

/* Written over and then cut, so that a kill in between still finds a message. */
static void leave_termination_message(const char *text)
{
    size_t length = strlen(text);
    if (length > TERMINATION_BYTES)
        for (length = TERMINATION_BYTES; length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80;)
            length--;
    if (descriptor_check(&alerts.termination) && pwrite(alerts.termination.fd, text, length, 0) >= 0)
        (void)!ftruncate(alerts.termination.fd, (off_t)length);
    alerts.refreshed_at_us = clock_us();
}

bool alert_log_review(void)
{
    char text[TEXT_BYTES] = "";
    const uint32_t warned_before = alerts.warned;
    bool raised = false;
    if (!alerts.has_told_misfit && (alerts.has_told_misfit = model_say_misfit(trace_output_model(), text, sizeof text)))
        log_say("%s", text);
    for (uint32_t i = 0; i < ALERTS_AT_ONCE; i++) {
        Oomen__Alert alert = OOMEN__ALERT__INIT;
        if (!model_next_alert(trace_output_model(), &alert))
            break;
        TRACE_OUTPUT_WRITE(alert, ALERT, &alert);
        raised |= alert.level != OOMEN__LEVEL__LEVEL_NONE;
        const bool was_warned = alerts.warned & 1U << alert.area;
        alerts.warned &= ~(1U << alert.area);
        if (was_warned && alert.level != OOMEN__LEVEL__LEVEL_WARNING && !repeats_is_failing(alert.area)) {
            model_say_cleared(trace_output_model(), alert.area, text, sizeof text);
            log_say("%s", text);
        }
        if (alert.level != OOMEN__LEVEL__LEVEL_WARNING)
            continue;
        alerts.warned |= 1U << alert.area;
        repeats_note_warning(alert.area);
        model_say_warning(trace_output_model(), alert.area, text, sizeof text);
        log_say("%s", text);
    }

    /* An open warning replaces the verdict on a failure that the JVM has survived. */
    const uint32_t open = alerts.warned & ~repeats_judged_areas();
    if (alerts.termination.fd < 0 ||
        (alerts.warned == warned_before && clock_us() < alerts.refreshed_at_us + SECONDS_US(1)))
        return raised;
    if (open) {
        model_say_warning(trace_output_model(), (Oomen__Area)__builtin_ctz(open), text, sizeof text);
        leave_termination_message(text);
    } else if (warned_before && !repeats_judged_areas()) {
        leave_termination_message("");
    }
    return raised;
}

void alert_log_verdict(Oomen__Area area)
{
    if (!repeats_admit_verdict(area))
        return;
    char text[TEXT_BYTES];
    model_say_verdict(trace_output_model(), area, text, sizeof text);
    leave_termination_message(text);
    const char *more = area == OOMEN__AREA__AREA_HEAP && thrashing_verdict_lacked_walk()
                           ? "\n  The heap is waiting to be walked, and a better verdict should follow."
                           : "";
    if (trace_output_path())
        log_say("%s%s\n  more: oomen report %s", text, more, trace_output_path());
    else
        log_say("%s%s", text, more);
}
