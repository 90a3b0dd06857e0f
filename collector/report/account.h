/* The last snapshot as one account that adds up to what counts against the process's limit. */
#ifndef OOMEN_COLLECTOR_REPORT_ACCOUNT_H
#define OOMEN_COLLECTOR_REPORT_ACCOUNT_H

#include "collector/report/printer.h"

#include <jansson.h>

/* Nothing, or null, where the heap's share of the process is unknown. */
void account_print(const struct printer *printer, const struct model *model);
json_t *account_value(const struct model *model);

#endif
