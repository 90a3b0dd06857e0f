#include "agent/recorder/site_writer.h"

#include "agent/os/clock.h"
#include "agent/os/numbers.h"
#include "agent/recorder/site_table.h"
#include "agent/recorder/trace_output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_SITES = 64,
    BATCH_TEXTS = 1024,
    BATCH_FRAMES = 4096,
    ROW_BYTES = 64, /* these three are upper bounds on packed sizes */
    TEXT_BYTES = 10,
    FRAME_BYTES = 5,
    STALE_S = 30,
    FREQUENT_SAMPLES = 8,
    ALLOWANCE_MAX_BYTES = 256 * 1024,
    ALLOWANCE_BYTES_PER_S = 512,
};

static const double NOTICEABLE_SHARE = 0.02;

/* One Names record and one SiteTotals. */
static struct batch {
    size_t row_count, site_count, text_count, frame_count;
    uint32_t text_ids[BATCH_TEXTS], frames[BATCH_FRAMES];
    char *texts[BATCH_TEXTS];
    Oomen__Site sites[BATCH_SITES], *site_list[BATCH_SITES];
    uint32_t ids[BATCH_SITES], live_samples[BATCH_SITES], gcs_survived[BATCH_SITES];
    uint64_t allocated_bytes[BATCH_SITES], allocated_objects[BATCH_SITES];
    uint64_t live_bytes[BATCH_SITES], live_objects[BATCH_SITES], kept_bytes[BATCH_SITES];
} batch;

static struct {
    uint64_t spent_bytes, refilled_at_s;
} allowance;

static void write_batch(void)
{
    Oomen__Names names = OOMEN__NAMES__INIT;
    names.n_text_ids = names.n_texts = batch.text_count;
    names.text_ids = batch.text_ids;
    names.texts = batch.texts;
    names.n_sites = batch.site_count;
    names.sites = batch.site_list;
    if (batch.site_count)
        TRACE_OUTPUT_WRITE(names, NAMES, &names);

    const size_t rows = batch.row_count;
    Oomen__SiteTotals totals = {PROTOBUF_C_MESSAGE_INIT(&oomen__site_totals__descriptor),
                                rows,
                                batch.ids,
                                rows,
                                batch.allocated_bytes,
                                rows,
                                batch.allocated_objects,
                                rows,
                                batch.live_bytes,
                                rows,
                                batch.live_objects,
                                rows,
                                batch.kept_bytes,
                                rows,
                                batch.live_samples,
                                rows,
                                batch.gcs_survived};
    if (rows)
        TRACE_OUTPUT_WRITE(site_totals, SITE_TOTALS, &totals);
    batch.row_count = batch.site_count = batch.text_count = batch.frame_count = 0;
}

static size_t text_cost_bytes(uint16_t index)
{
    const struct site_text *text = site_table_text(index);
    return !text || text->defined_in == trace_output_segment_number() ? 0 : strlen(text->chars) + TEXT_BYTES;
}

static size_t definition_cost_bytes(const struct site *site, size_t frame_count)
{
    size_t size_bytes = text_cost_bytes(site->class_text) + (site->label ? strlen(site->label) : 0);
    for (size_t i = 0; i < frame_count; i++)
        size_bytes += FRAME_BYTES + text_cost_bytes(site->frames[i]);
    return size_bytes;
}

static uint32_t add_text(uint16_t index)
{
    struct site_text *text = site_table_text(index);
    if (text->defined_in != trace_output_segment_number()) {
        text->defined_in = trace_output_segment_number();
        batch.text_ids[batch.text_count] = text->id;
        batch.texts[batch.text_count++] = text->chars;
    }
    return text->id;
}

static void add_definition(struct site *site, size_t frame_count)
{
    Oomen__Site *defined = batch.site_list[batch.site_count] = &batch.sites[batch.site_count];
    batch.site_count++;
    oomen__site__init(defined);
    defined->id = site->id;
    defined->area = site->area;
    defined->label = site->label;
    if (site->class_text)
        SET(defined, class_text, add_text(site->class_text));
    defined->n_frame_texts = frame_count;
    defined->frame_texts = batch.frames + batch.frame_count;
    for (size_t i = 0; i < frame_count; i++)
        batch.frames[batch.frame_count++] = add_text(site->frames[i]);
    site->defined_in = trace_output_segment_number();
}

static void add_row(struct site *site, double bytes_per_class)
{
    const size_t row = batch.row_count++;
    const double unit_bytes = site->area == OOMEN__AREA__AREA_METASPACE ? bytes_per_class : 1;
    batch.ids[row] = site->id;
    /* A walk may have shown that more is live than the samples had made out to be allocated. */
    if (site->was_counted) {
        site->allocated_bytes = fmax(site->allocated_bytes, site->now.live_bytes);
        site->allocated_objects = fmax(site->allocated_objects, site->now.live_objects);
    }
    batch.allocated_bytes[row] = (uint64_t)llround(site->allocated_bytes * unit_bytes);
    batch.allocated_objects[row] = (uint64_t)llround(site->allocated_objects);
    batch.live_bytes[row] = least((uint64_t)llroundf(site->now.live_bytes), batch.allocated_bytes[row]);
    batch.live_objects[row] = least((uint64_t)llroundf(site->now.live_objects), batch.allocated_objects[row]);
    batch.kept_bytes[row] = least((uint64_t)llroundf(site->now.kept_bytes), batch.live_bytes[row]);
    batch.live_samples[row] = site->now.live_samples;
    batch.gcs_survived[row] = site->now.gcs_survived;
    site->written = site->now;
    site->written_allocated_bytes = site->allocated_bytes;
    site->written_at_s = (uint32_t)(clock_us() / SECONDS_US(1));
    site->unwritten_samples = 0;
}

static bool has_moved(double now, double written, double floor)
{
    return fabs(now - written) > NOTICEABLE_SHARE * fmax(written, floor);
}

static bool is_due(const struct site *site, enum site_scope scope, uint64_t now_s)
{
    /* A live site that the opening had no room for follows while the segment is young. */
    if (scope == SITES_OPENING ||
        (site->has_survivor && site->defined_in != trace_output_segment_number() && trace_output_is_roomy()))
        return true;
    const struct site_figures *now = &site->now;
    const struct site_figures *written = &site->written;
    if (site->unwritten_samples == 0 && now->live_bytes == written->live_bytes &&
        now->kept_bytes == written->kept_bytes)
        return scope == SITES_EXACT && now->gcs_survived != written->gcs_survived;
    return scope == SITES_EXACT || site->defined_in != trace_output_segment_number() ||
           now_s >= site->written_at_s + STALE_S ||
           has_moved(site->allocated_bytes, site->written_allocated_bytes, 0) ||
           has_moved(now->live_bytes, written->live_bytes, (double)KIB(64)) ||
           has_moved(now->kept_bytes, written->kept_bytes, (double)KIB(64));
}

/* Sites that are rare and leave nothing alive are named only as the allowance permits. */
static bool is_on_allowance(const struct site *site, enum site_scope scope)
{
    return site->defined_in != trace_output_segment_number() && scope != SITES_OPENING && !site->has_survivor &&
           site->unwritten_samples < FREQUENT_SAMPLES;
}

static bool can_afford(size_t cost_bytes)
{
    return allowance.spent_bytes + ROW_BYTES + cost_bytes <= ALLOWANCE_MAX_BYTES;
}

static int by_importance(const void *left, const void *right)
{
    const struct site *a = *(struct site *const *)left;
    const struct site *b = *(struct site *const *)right;
    if (a->now.live_bytes != b->now.live_bytes)
        return a->now.live_bytes > b->now.live_bytes ? -1 : 1;
    return (a->allocated_bytes < b->allocated_bytes) - (a->allocated_bytes > b->allocated_bytes);
}

/* Writes at most a record's limit in all, so that it cannot run over into the next segment. */
static void write_sites(struct site *const *due, size_t count, enum site_scope scope, double bytes_per_class)
{
    const size_t limit_bytes = inbox_record_limit_bytes() * 7 / 8;
    size_t total_bytes = 0;
    for (size_t i = 0; i < count && total_bytes + ROW_BYTES <= limit_bytes; i++) {
        struct site *site = due[i];
        const bool is_new = site->defined_in != trace_output_segment_number();
        const bool is_rationed = is_on_allowance(site, scope);
        if (is_rationed && !can_afford(0))
            continue;
        /* In a very small trace, a deep stack keeps only its top. */
        size_t frame_count = site->frame_count;
        size_t cost_bytes = is_new ? definition_cost_bytes(site, frame_count) : 0;
        while (cost_bytes > limit_bytes / 2)
            cost_bytes = definition_cost_bytes(site, frame_count /= 2);
        if (total_bytes + ROW_BYTES + cost_bytes > limit_bytes || (is_rationed && !can_afford(cost_bytes)))
            continue;
        allowance.spent_bytes += is_rationed ? ROW_BYTES + cost_bytes : 0;
        if (batch.row_count == BATCH_SITES || batch.text_count + frame_count + 1 > BATCH_TEXTS ||
            batch.frame_count + frame_count > BATCH_FRAMES)
            write_batch();
        if (is_new)
            add_definition(site, frame_count);
        add_row(site, bytes_per_class);
        total_bytes += ROW_BYTES + cost_bytes;
    }
    write_batch();
}

void site_writer_write(enum site_scope scope, double bytes_per_class)
{
    static struct site *due[SITES_MAX];
    trace_output_make_room(inbox_record_limit_bytes());
    const uint64_t now_s = clock_us() / SECONDS_US(1);
    allowance.spent_bytes = excess(allowance.spent_bytes, (now_s - allowance.refilled_at_s) * ALLOWANCE_BYTES_PER_S);
    allowance.refilled_at_s = now_s;

    size_t site_count;
    struct site *const *sites = site_table_sites(&site_count);
    size_t count = 0;
    for (size_t i = 0; i < site_count; i++) {
        if (scope == SITES_OPENING)
            sites[i]->written.live_samples = 0; /* the new segment knows nothing of it yet */
        if (sites[i]->allocated_bytes > 0 && is_due(sites[i], scope, now_s))
            due[count++] = sites[i];
    }
    qsort(due, count, sizeof(struct site *), by_importance);
    write_sites(due, count, scope, bytes_per_class);
}
