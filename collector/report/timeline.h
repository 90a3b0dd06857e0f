/* A whole recording reduced to what a page can draw, in a size that does not depend on the trace's. */
#ifndef OOMEN_COLLECTOR_REPORT_TIMELINE_H
#define OOMEN_COLLECTOR_REPORT_TIMELINE_H

#include "collector/recording.h"

#include <jansson.h>

/* From the start to the model's moment; collector/page/page.d.ts gives the shape. NULL when out of memory. */
json_t *timeline_value(struct recording *recording, const struct model *model);

#endif
