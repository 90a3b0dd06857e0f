/* A trace file of any bytes, through the reader and the model to every view and export. */
#include "collector/export/export.h"
#include "collector/json.h"
#include "collector/live/areas_json.h"
#include "collector/live/panels.h"
#include "collector/report/diff.h"
#include "collector/report/report.h"
#include "tests/support/fuzzing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static FILE *sink;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    sink = fopen("/dev/null", "we");
    fuzzing_seed_segments((const uint8_t *)"", 0);
    return 0;
}

/* One group of views for each input, chosen by the run's id, which keeps each execution short. */
static void show(struct recording *recording, const struct model *first, const struct model *last, uint64_t choice)
{
    struct canvas canvas = canvas_on_stream(sink);
    const struct export_request request = {.recording = recording, .model = last, .area = OOMEN__AREA__AREA_HEAP};
    switch (choice % 6) {
    case 0:
        report_text(sink, recording, last, true);
        report_json(sink, recording, last);
        break;
    case 1:
        panels_draw(&canvas, last);
        json_decref(areas_json(last));
        break;
    case 2:
        diff_text(sink, first, last, false);
        diff_json(sink, last, first);
        if (model_state(last)->walk && inspect_text(sink, last, false))
            json_decref(inspect_value(last));
        break;
    case 3:
        export_pprof(sink, &request);
        export_collapsed(sink, &request);
        break;
    case 4:
        export_perfetto(sink, &request);
        export_csv(sink, &request);
        export_jsonl(sink, &request);
        break;
    default:
        report_html(sink, recording, last);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    uint8_t *sealed = memcpy(malloc(size_bytes + 1), data, size_bytes);
    fuzzing_reseal(sealed, size_bytes);
    const int fd = memfd_create("trace", MFD_CLOEXEC);
    if (write(fd, sealed, size_bytes) != (ssize_t)size_bytes)
        abort();
    free(sealed);

    struct recording *recording = recording_adopt(fd, "the input");
    struct model *first = recording ? recording_load(recording, 0) : NULL;
    struct model *last = first ? recording_load(recording, RECORDING_END) : NULL;
    if (last)
        show(recording, first, last, trace_reader_segment(recording_reader(recording), 0)->header.run_id);
    model_free(last);
    model_free(first);
    recording_close(recording);
    return 0;
}
