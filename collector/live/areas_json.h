/* The runtime-area model as JSON, for `oomen replay --json`. What is unknown is null. */
#ifndef OOMEN_COLLECTOR_LIVE_AREAS_JSON_H
#define OOMEN_COLLECTOR_LIVE_AREAS_JSON_H

#include "model/model.h"

#include <jansson.h>

/* More than any collector makes: regions past this are left out. */
enum { AREAS_JSON_MAX_REGIONS = 1 << 18 };

/* NULL when out of memory. */
json_t *areas_json(const struct model *model);

#endif
