/* Every record as one line of JSON. */
#include "collector/export/export.h"
#include "collector/json.h"
#include "collector/json_message.h"

static bool write_record(void *out, const Oomen__Record *record)
{
    return json_print(out, json_message(&record->base), false);
}

bool export_jsonl(FILE *out, const struct export_request *request)
{
    recording_visit(request->recording, write_record, out);
    return !ferror(out);
}
