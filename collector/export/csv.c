/* One row for each area in each Snapshot, or by owner for each point in the history of each suspect's owner. */
#include "collector/export/export.h"
#include "collector/output.h"
#include "collector/ranking.h"
#include "model/model.h"

#include <inttypes.h>
#include <string.h>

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

/* A spreadsheet would take a name that starts with a sign for a formula. */
static void write_name(FILE *out, const char *untrusted)
{
    const struct safe_name name = text_safe(untrusted);
    fputs(strspn(name.text, "=+-@ ") > 0 ? "\"'" : "\"", out);
    for (const char *at = name.text; *at != '\0'; at++) {
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputc('"', out);
}

static bool write_owners(FILE *out, const Oomen__Verdict *verdict)
{
    fputs("at_s,area,owner,kept_bytes\n", out);
    for (size_t rank = 0; verdict && rank < verdict->n_suspects; rank++) {
        const Oomen__Suspect *suspect = verdict->suspects[rank];
        for (size_t i = 0; suspect->owner && i < ranking_history_count(suspect); i++) {
            fprintf(out, "%.3f,%s,", (double)suspect->history->at_ms[i] / 1e3, text_area_key(verdict->area));
            write_name(out, suspect->owner->field);
            fprintf(out, ",%" PRIu64 "\n", ranking_history_bytes(suspect, i));
        }
    }
    return !ferror(out);
}

bool export_csv(FILE *out, const struct export_request *request)
{
    if (request->is_by_owner)
        return write_owners(out, request->verdict);
    fputs("at_s,area,unit,used,committed,limit\n", out);
    return recording_visit(request->recording, write_rows, out);
}
