/* One row for each area in each Snapshot. It holds only numbers and our own names, so no cell can be a formula. */
#include "collector/export/export.h"
#include "model/text.h"

#include <inttypes.h>

static void write_cell(FILE *out, protobuf_c_boolean is_known, uint64_t value)
{
    fputc(',', out);
    if (is_known) {
        fprintf(out, "%" PRIu64, value);
    }
}

static bool write_rows(void *context, const Oomen__Record *record)
{
    FILE *out = context;
    for (size_t i = 0; record->body_case == OOMEN__RECORD__BODY_SNAPSHOT && i < record->snapshot->n_gauges; i++) {
        const Oomen__Gauge *gauge = record->snapshot->gauges[i];
        fprintf(out, "%.3f,%s,%s", (double)record->at_us / 1e6, text_area_key(gauge->area),
                gauge->area == OOMEN__AREA__AREA_THREADS ? "threads" : "bytes");
        write_cell(out, gauge->has_used, gauge->used);
        write_cell(out, gauge->has_committed, gauge->committed);
        write_cell(out, gauge->has_limit, gauge->limit);
        fputc('\n', out);
    }
    return !ferror(out);
}

bool export_csv(FILE *out, const struct export_request *request)
{
    fputs("at_s,area,unit,used,committed,limit\n", out);
    recording_visit(request->recording, write_rows, out);
    return !ferror(out);
}
