#include "agent/recorder/trace_output.h"

#include "agent/os/clock.h"
#include "agent/os/numbers.h"
#include "agent/shared/host.h"
#include "agent/sinks/sinks.h"

#include "agent/os/task.h"
#include <unistd.h>

enum {
    COLLECTOR_WAIT_MS = 100,
    DEFAULT_FILE_DELAY_MS = 400, /* most of the JDK's tools have ended by then, and never touch the disk */
    SLOW_START_MS = 900,
    FRAMING_BYTES = 64,
};

static struct {
    struct segment *segment;
    struct model *model;
    struct sinks *sinks;
    trace_output_opener *opener;
    uint32_t segment_number;
    uint64_t last_us, dropped;
    bool is_opening, is_discarded;
} output;

static bool has_default_file(void)
{
    return !*host.options.file && !*host.options.collector;
}

static const char *given(const char *text)
{
    return *text ? text : NULL;
}

static void open_sinks(void)
{
    const struct sinks_config config = {
        .file = has_default_file() ? "oomen-%p-%t.trace" : given(host.options.file),
        .collector = given(host.options.collector),
        .token_file = given(host.options.token_file),
        .maxsize_bytes = host.options.maxsize_bytes,
        .start_epoch_ms = clock_start_epoch_ms(),
        .file_is_default = has_default_file(),
    };
    output.sinks = sinks_open(&config);
}

static void begin_segment(void)
{
    output.is_opening = true;
    output.segment_number++;
    Oomen__Checkpoint *checkpoint = model_checkpoint(output.model, inbox_record_limit_bytes() - FRAMING_BYTES);
    Oomen__Checkpoint empty = OOMEN__CHECKPOINT__INIT;
    TRACE_OUTPUT_WRITE(checkpoint, CHECKPOINT, checkpoint ? checkpoint : &empty);
    if (checkpoint)
        oomen__checkpoint__free_unpacked(checkpoint, NULL);
    output.opener();
    output.is_opening = false;
}

bool trace_output_open(trace_output_opener *opener)
{
    output.segment = segment_new(process_random_id(), segment_capacity_for(host.options.maxsize_bytes), clock_us());
    output.model = model_new();
    output.opener = opener;
    if (!output.segment || !output.model)
        return false;
    begin_segment();
    return true;
}

bool trace_output_is_roomy(void)
{
    return segment_room_bytes(output.segment) >= segment_capacity_bytes(output.segment) / 2;
}

void trace_output_make_room(size_t size_bytes)
{
    if (output.is_opening || segment_room_bytes(output.segment) >= size_bytes + FRAMING_BYTES)
        return;
    trace_output_flush(false);
    output.last_us = clock_us();
    segment_restart(output.segment, output.last_us);
    begin_segment();
}

void trace_output_write(Oomen__Record *record)
{
    const size_t size_bytes = oomen__record__get_packed_size(record);
    if (size_bytes <= inbox_record_limit_bytes())
        trace_output_make_room(size_bytes);
    /* Records come from several threads, and readers rely on time never running backwards. */
    record->at_us = output.last_us = most(output.last_us, record->at_us ? record->at_us : clock_us());
    if (size_bytes <= inbox_record_limit_bytes() && segment_append(output.segment, record))
        model_apply(output.model, record);
    else
        output.dropped++;
}

uint32_t trace_output_segment_number(void)
{
    return output.segment_number;
}

const struct model *trace_output_model(void)
{
    return output.model;
}

uint64_t trace_output_dropped(void)
{
    return output.dropped;
}

const char *trace_output_path(void)
{
    return output.sinks && !output.is_discarded ? sinks_trace_path(output.sinks) : NULL;
}

/* While it starts, HotSpot changes the working directory for a moment, and a relative path would land in /tmp. */
static bool is_time_for_sinks(void)
{
    if (!host.is_live)
        return clock_us() >= MS_US(SLOW_START_MS);
    return !has_default_file() || clock_us() >= MS_US(DEFAULT_FILE_DELAY_MS);
}

void trace_output_flush(bool is_urgent)
{
    if (output.is_discarded)
        return;
    if (!output.sinks && (is_urgent || is_time_for_sinks()))
        open_sinks();
    if (output.sinks && is_urgent)
        sinks_drain(output.sinks, output.segment, COLLECTOR_WAIT_MS);
    else if (output.sinks)
        sinks_flush(output.sinks, output.segment);
}

void trace_output_discard(void)
{
    if (!has_default_file())
        return;
    if (output.sinks && !output.is_discarded)
        sinks_discard(output.sinks);
    output.is_discarded = true;
}
