/* One row for each area in each Snapshot. It holds only numbers and our own names, so no cell can be a formula. */
#include "collector/export/export.h"
#include "collector/output.h"
#include "model/model.h"

#include <inttypes.h>

static void write_cell(FILE *out, protobuf_c_boolean is_known, uint64_t value)
{
    putc_unlocked(',', out);
    if (is_known)
        output_count(out, value);
}

static bool write_rows(void *context, const Oomen__Record *record)
{
    FILE *out = context;
    if (record->body_case != OOMEN__RECORD__BODY_SNAPSHOT)
        return true;
    char at_s[32];
    snprintf(at_s, sizeof at_s, "%" PRIu64 ".%03" PRIu64 ",", record->at_us / 1000000, record->at_us / 1000 % 1000);
    for (size_t i = 0; i < record->snapshot->n_gauges; i++) {
        const Oomen__Gauge *gauge = record->snapshot->gauges[i];
        fputs_unlocked(at_s, out);
        fputs_unlocked(text_area_key(gauge->area), out);
        fputs_unlocked(gauge->area == OOMEN__AREA__AREA_THREADS ? ",threads" : ",bytes", out);
        write_cell(out, gauge->has_used, gauge->used);
        write_cell(out, gauge->has_committed, gauge->committed);
        write_cell(out, gauge->has_limit, gauge->limit);
        putc_unlocked('\n', out);
    }
    return !ferror(out);
}

bool export_csv(FILE *out, const struct export_request *request)
{
    fputs("at_s,area,unit,used,committed,limit\n", out);
    return recording_visit(request->recording, write_rows, out);
}
