/* What changed between two models, by area, site and holder. Sites are matched by class and methods without line
 * numbers, so two builds of one program can be compared. Each writer returns false when it could not finish. */
#ifndef OOMEN_COLLECTOR_REPORT_DIFF_H
#define OOMEN_COLLECTOR_REPORT_DIFF_H

#include "model/model.h"

#include <stdio.h>

bool diff_text(FILE *out, const struct model *before, const struct model *after, bool has_colour);
bool diff_json(FILE *out, const struct model *before, const struct model *after);

#endif
