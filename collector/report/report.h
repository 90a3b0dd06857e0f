/* The verdict and its evidence, as text, JSON or one self-contained page; and the contents of one walk of the heap.
 *
 * Each writer returns false when it ran out of memory or could not write, and says nothing itself. */
#ifndef OOMEN_COLLECTOR_REPORT_REPORT_H
#define OOMEN_COLLECTOR_REPORT_REPORT_H

#include "collector/recording.h"
#include "collector/report/printer.h"

#include <jansson.h>
#include <stdio.h>

/* The model is the recording's at some moment. Before the recording's end, the JVM is reported as running. */
bool report_text(FILE *out, struct recording *recording, const struct model *model, bool has_colour);
bool report_json(FILE *out, struct recording *recording, const struct model *model);
bool report_html(FILE *out, struct recording *recording, const struct model *model);

/* The model must hold a Walk. */
bool inspect_text(FILE *out, const struct model *model, bool has_colour);
void inspect_print_totals(const struct printer *printer, const Oomen__Walk *walk);

/* What report_json writes, and its part about the last walk. New references; NULL when out of memory. */
json_t *report_value(struct recording *recording, const struct model *model);
json_t *inspect_value(const struct model *model);

/* The "verdict" of report_value. */
json_t *verdict_value(const Oomen__Verdict *verdict);

/* The classes of a census with their layout, of which NULL has none. */
json_t *census_value(const Oomen__Census *census);

/* True when records follow the model's moment, or may yet. */
bool report_is_live(struct recording *recording, const struct model *model);

/* As model_verdict, but it opens by saying so if the trace is torn. */
Oomen__Verdict *report_verdict(struct recording *recording, const struct model *model);

#endif
