#include "agent/recorder/trace_output.h"

#include "agent/os/clock.h"
#include "agent/os/numbers.h"
#include "agent/shared/host.h"
#include "agent/sinks/sinks.h"

#include <sys/auxv.h>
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
    journal_opener *opener;
    uint32_t segment_number;
    uint64_t last_us, dropped;
    bool is_opening, is_discarded;
} journal;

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
    journal.sinks = sinks_open(&config);
}

static void begin_segment(void)
{
    journal.is_opening = true;
    journal.segment_number++;
    Oomen__Checkpoint *checkpoint = model_checkpoint(journal.model, journal_record_limit_bytes() - FRAMING_BYTES);
    Oomen__Checkpoint empty = OOMEN__CHECKPOINT__INIT;
    JOURNAL_WRITE(checkpoint, CHECKPOINT, checkpoint ? checkpoint : &empty);
    if (checkpoint)
        oomen__checkpoint__free_unpacked(checkpoint, NULL);
    journal.opener();
    journal.is_opening = false;
}

bool journal_open(journal_opener *opener)
{
    /* In containers every run has the same pid. The kernel gives each process 16 random bytes, which also seed libc's
     * stack guard, so they go through a hash that loses half of them. */
    const uint64_t *random = (const uint64_t *)getauxval(AT_RANDOM);
    const uint64_t run_id = hash_pair(hash_pair(random[0], clock_start_epoch_ms()), hash_pair(random[1], clock_ns()));
    journal.segment = segment_new(run_id, segment_capacity_for(host.options.maxsize_bytes), clock_us());
    journal.model = model_new();
    journal.opener = opener;
    if (!journal.segment || !journal.model)
        return false;
    begin_segment();
    return true;
}

size_t journal_record_limit_bytes(void)
{
    return segment_capacity_for(host.options.maxsize_bytes) / 4;
}

bool journal_is_roomy(void)
{
    return segment_room_bytes(journal.segment) >= segment_capacity_bytes(journal.segment) / 2;
}

void journal_make_room(size_t size_bytes)
{
    if (journal.is_opening || segment_room_bytes(journal.segment) >= size_bytes + FRAMING_BYTES)
        return;
    journal_flush(false);
    journal.last_us = clock_us();
    segment_restart(journal.segment, journal.last_us);
    begin_segment();
}

void journal_write(Oomen__Record *record)
{
    const size_t size_bytes = oomen__record__get_packed_size(record);
    if (size_bytes <= journal_record_limit_bytes())
        journal_make_room(size_bytes);
    /* Records come from several threads, and readers rely on time never running backwards. */
    record->at_us = journal.last_us = most(journal.last_us, record->at_us ? record->at_us : clock_us());
    if (size_bytes <= journal_record_limit_bytes() && segment_append(journal.segment, record))
        model_apply(journal.model, record);
    else
        journal.dropped++;
}

uint32_t journal_segment_number(void)
{
    return journal.segment_number;
}

const struct model *journal_model(void)
{
    return journal.model;
}

uint64_t journal_dropped(void)
{
    return journal.dropped;
}

const char *journal_trace_path(void)
{
    return journal.sinks && !journal.is_discarded ? sinks_trace_path(journal.sinks) : NULL;
}

/* While it starts, HotSpot changes the working directory for a moment, and a relative path would land in /tmp. */
static bool is_time_for_sinks(void)
{
    if (!host.is_live)
        return clock_us() >= MS_US(SLOW_START_MS);
    return !has_default_file() || clock_us() >= MS_US(DEFAULT_FILE_DELAY_MS);
}

void journal_flush(bool is_urgent)
{
    if (journal.is_discarded)
        return;
    if (!journal.sinks && (is_urgent || is_time_for_sinks()))
        open_sinks();
    if (journal.sinks && is_urgent)
        sinks_drain(journal.sinks, journal.segment, COLLECTOR_WAIT_MS);
    else if (journal.sinks)
        sinks_flush(journal.sinks, journal.segment);
}

void journal_discard(void)
{
    if (!has_default_file())
        return;
    if (journal.sinks && !journal.is_discarded)
        sinks_discard(journal.sinks);
    journal.is_discarded = true;
}
