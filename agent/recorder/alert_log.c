#include "agent/recorder/alert_log.h"

#include "agent/os/clock.h"
#include "agent/os/descriptor.h"
#include "agent/recorder/trace_output.h"
#include "agent/shared/host.h"
#include "agent/sinks/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TEXT_BYTES = 3072,
    TERMINATION_BYTES = 1024, /* a pod's containers share 12 KiB */
    ALERTS_AT_ONCE = 16,
    REPEAT_AFTER_S = 600,
};

static struct {
    struct descriptor termination;
    uint32_t warned, judged, judged_oversized; /* a bit per area */
    uint64_t judged_at_us[OOMEN__AREA__AREA_NATIVE + 1];
    uint64_t refreshed_at_us;
} herald = {.termination.fd = -1};

void herald_open(void)
{
    const char *path = host.options.termination_file;
    if (*path) {
        herald.termination = descriptor_adopt(open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600));
        if (herald.termination.fd < 0)
            log_say("cannot write the termination message to %s: %s", path, strerror(errno));
    } else if (getenv("KUBERNETES_SERVICE_HOST")) {
        herald.termination = descriptor_adopt(open("/dev/termination-log", O_WRONLY | O_CLOEXEC));
    }
}

/* Written over and then cut, so that a kill in between still finds a message. */
static void leave_termination_message(const char *text)
{
    size_t length = strlen(text);
    if (length > TERMINATION_BYTES)
        for (length = TERMINATION_BYTES; length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80;)
            length--;
    if (descriptor_check(&herald.termination) && pwrite(herald.termination.fd, text, length, 0) >= 0)
        (void)!ftruncate(herald.termination.fd, (off_t)length);
    herald.refreshed_at_us = clock_us();
}

bool herald_review_alerts(void)
{
    char text[TEXT_BYTES] = "";
    const uint32_t warned_before = herald.warned;
    bool raised = false;
    for (uint32_t i = 0; i < ALERTS_AT_ONCE; i++) {
        Oomen__Alert alert = OOMEN__ALERT__INIT;
        if (!model_next_alert(journal_model(), &alert))
            break;
        JOURNAL_WRITE(alert, ALERT, &alert);
        raised |= alert.level != OOMEN__LEVEL__LEVEL_NONE;
        herald.warned &= ~(1U << alert.area);
        if (alert.level != OOMEN__LEVEL__LEVEL_WARNING)
            continue;
        herald.warned |= 1U << alert.area;
        if (herald.judged & 1U << alert.area &&
            (herald.judged_oversized & 1U << alert.area ||
             clock_us() >= herald.judged_at_us[alert.area] + SECONDS_US(REPEAT_AFTER_S)))
            herald.judged &= ~(1U << alert.area); /* new trouble */
        model_say_warning(journal_model(), alert.area, text, sizeof text);
        log_say("%s", text);
    }

    /* An open warning replaces the verdict on a failure that the JVM has survived. */
    const uint32_t open = herald.warned & ~herald.judged;
    if (herald.termination.fd < 0 ||
        (herald.warned == warned_before && clock_us() < herald.refreshed_at_us + SECONDS_US(1)))
        return raised;
    if (open) {
        model_say_warning(journal_model(), (Oomen__Area)__builtin_ctz(open), text, sizeof text);
        leave_termination_message(text);
    } else if (warned_before && !herald.judged) {
        leave_termination_message("");
    }
    return raised;
}

void herald_give_verdict(Oomen__Area area, bool is_oversized)
{
    /* An oversized request that was survived must not silence the exhaustion that follows. */
    const bool is_repeat = herald.judged & 1U << area && (is_oversized || !(herald.judged_oversized & 1U << area));
    if (is_repeat && clock_us() < herald.judged_at_us[area] + SECONDS_US(REPEAT_AFTER_S))
        return;
    herald.judged |= 1U << area;
    herald.judged_oversized = (herald.judged_oversized & ~(1U << area)) | (uint32_t)is_oversized << area;
    herald.judged_at_us[area] = clock_us();
    char text[TEXT_BYTES];
    model_say_verdict(journal_model(), area, text, sizeof text);
    leave_termination_message(text);
    if (journal_trace_path())
        log_say("%s\n  more: oomen report %s", text, journal_trace_path());
    else
        log_say("%s", text);
}
