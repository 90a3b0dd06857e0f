/* A model's sites in order: most kept first, then most allocated. */
#ifndef OOMEN_COLLECTOR_SITE_LIST_H
#define OOMEN_COLLECTOR_SITE_LIST_H

#include "model/query.h"

/* Ends with NULL. The caller frees the list; the sites are the model's. NULL when out of memory. */
const struct model_site **site_list(const struct model *model);

#endif
