/* A trace in other tools' formats. Each writer returns false when it ran out of memory or could not write. */
#ifndef OOMEN_COLLECTOR_EXPORT_EXPORT_H
#define OOMEN_COLLECTOR_EXPORT_EXPORT_H

#include "collector/recording.h"

#include <stdio.h>

enum export_measure { EXPORT_LIVE, EXPORT_ALLOCATED, EXPORT_GROWN };

struct export_request {
    struct recording *recording;
    const struct model *model;     /* profiles show its moment; the other formats show the whole run */
    const Oomen__Verdict *verdict; /* the model's; may be NULL */
    Oomen__Area area;              /* whose sites a profile shows */
    enum export_measure measure;   /* for collapsed stacks, which have one number */
    bool is_by_owner;              /* for collapsed stacks and CSV, which have no other place for owners */
};

bool export_pprof(FILE *out, const struct export_request *request);
bool export_collapsed(FILE *out, const struct export_request *request);
bool export_perfetto(FILE *out, const struct export_request *request);
bool export_csv(FILE *out, const struct export_request *request);
bool export_jsonl(FILE *out, const struct export_request *request);

#endif
