/* The answer of `oomen inspect` for a terminal. */
#ifndef OOMEN_COLLECTOR_REPORT_HEAP_TEXT_H
#define OOMEN_COLLECTOR_REPORT_HEAP_TEXT_H

#include "collector/report/printer.h"

#include <jansson.h>

/* The answer is from inspection_value, and the model holds its Walk. False if it could not be written. */
bool heap_text(const struct printer *printer, const json_t *answer, const struct model *model);

#endif
