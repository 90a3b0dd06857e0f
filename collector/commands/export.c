#include "collector/export/export.h"
#include "collector/commands/commands.h"
#include "collector/output.h"
#include "collector/report/report.h"
#include "model/model.h"

#include <strings.h>
#include <unistd.h>

#define FORMAT_NAMES "pprof, collapsed, perfetto, csv or jsonl"
#define AREA_NAMES "heap, direct, mapped, metaspace, threads or native"
#define MEASURE_NAMES "live, allocated or grown"

static const struct format {
    const char *name;
    bool (*write)(FILE *out, const struct export_request *request);
    bool is_profile;
} FORMATS[] = {
    {"pprof", export_pprof, true}, {"collapsed", export_collapsed, true}, {"perfetto", export_perfetto, false},
    {"csv", export_csv, false},    {"jsonl", export_jsonl, false},
};

static const struct format *find_format(const char *name)
{
    for (size_t i = 0; name && i < sizeof FORMATS / sizeof *FORMATS; i++)
        if (strcasecmp(name, FORMATS[i].name) == 0)
            return &FORMATS[i];
    return NULL;
}

static bool parse_area(const char *name, Oomen__Area *area)
{
    static const Oomen__Area areas[] = {OOMEN__AREA__AREA_HEAP,      OOMEN__AREA__AREA_DIRECT,
                                        OOMEN__AREA__AREA_METASPACE, OOMEN__AREA__AREA_THREADS,
                                        OOMEN__AREA__AREA_NATIVE,    OOMEN__AREA__AREA_MAPPED};
    for (size_t i = 0; i < sizeof areas / sizeof *areas; i++) {
        if (!name || strcasecmp(name, text_area_key(areas[i])) == 0) {
            *area = areas[i];
            return true;
        }
    }
    return false;
}

static bool parse_measure(const char *name, enum export_measure *measure)
{
    static const char *const names[] = {
        [EXPORT_LIVE] = "live", [EXPORT_ALLOCATED] = "allocated", [EXPORT_GROWN] = "grown"};
    for (enum export_measure candidate = EXPORT_LIVE; candidate <= EXPORT_GROWN; candidate++) {
        if (!name || strcasecmp(name, names[candidate]) == 0) {
            *measure = candidate;
            return true;
        }
    }
    return false;
}

static int write_export(const struct format *format, const struct export_request *request, const char *path)
{
    FILE *out = output_open(path);
    if (!out)
        return EXIT_CANNOT;
    if (format->write == export_pprof && isatty(fileno(out)))
        return cli_fail("pprof is a binary format: name a file with -o");
    const int status = output_close(out, path, format->write(out, request));
    /* Afterwards, when the writer has met every record that is refused. */
    if (status == EXIT_DONE)
        recording_say_notes(request->recording);
    return status;
}

static int run(const struct command *command, int argc, char **argv)
{
    const char *format_name = NULL;
    const char *path = NULL;
    const char *at = NULL;
    const char *area = NULL;
    const char *measure = NULL;
    struct export_request request = {0};
    const struct cli_option options[] = {
        {.name = "format", .letter = 'f', .value_name = "FORMAT", .help = FORMAT_NAMES, .value = &format_name},
        {.name = "output",
         .letter = 'o',
         .value_name = "FILE",
         .help = "write there instead of stdout",
         .value = &path},
        {.name = "at", .value_name = "TIME", .help = "pprof, collapsed: the moment (default: the end)", .value = &at},
        {.name = "area",
         .value_name = "AREA",
         .help = "pprof, collapsed: " AREA_NAMES " (default: heap)",
         .value = &area},
        {.name = "bytes",
         .value_name = "KIND",
         .help = "collapsed: " MEASURE_NAMES " (default: live)",
         .value = &measure},
        {.name = "owners",
         .help = "collapsed: start each stack with its owner; csv: the owners' histories",
         .flag = &request.is_by_owner},
        {0},
    };
    char **operands = cli_parse(command, argc, argv, options);
    const struct moment moment = moment_from_option(command, at);
    const struct format *format = find_format(format_name);
    if (!format)
        return cli_misuse(command, "--format must be " FORMAT_NAMES);
    if (!parse_area(area, &request.area))
        return cli_misuse(command, "--area must be " AREA_NAMES);
    if (!parse_measure(measure, &request.measure))
        return cli_misuse(command, "--bytes must be " MEASURE_NAMES);
    if ((!format->is_profile && (at || area)) || (measure && format->write != export_collapsed)) {
        return cli_misuse(command, "%s does not apply to %s",
                          measure ? "--bytes"
                          : at    ? "--at"
                                  : "--area",
                          format->name);
    }
    if (request.is_by_owner && format->write != export_collapsed && format->write != export_csv)
        return cli_misuse(command, "--owners does not apply to %s, which always has them", format->name);
    request.recording = recording_open(operands[0]);
    struct model *model = request.recording ? recording_load_moment(request.recording, moment) : NULL;
    Oomen__Verdict *verdict = model ? report_verdict(request.recording, model) : NULL;
    request.model = model;
    request.verdict = verdict;
    const int status = model ? write_export(format, &request, path) : EXIT_CANNOT;
    model_verdict_free(verdict);
    model_free(model);
    recording_close(request.recording);
    return status;
}

const struct command COMMAND_EXPORT = {
    .name = "export",
    .summary = "Write a trace in another tool's format",
    .operands = "TRACE --format FORMAT",
    .min_operands = 1,
    .max_operands = 1,
    .details = MOMENT_HELP,
    .example = "oomen export app.trace --format pprof -o heap.pb.gz",
    .run = run,
};
