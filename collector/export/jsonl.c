/* Every record as one line of JSON. */
#include "collector/export/export.h"
#include "collector/json_message.h"

static bool write_record(void *out, const Oomen__Record *record)
{
    return json_message_write(out, &record->base) && fputc('\n', out) != EOF;
}

bool export_jsonl(FILE *out, const struct export_request *request)
{
    return recording_visit(request->recording, write_record, out);
}
