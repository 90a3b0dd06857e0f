/* Sites and holders in the order that views show them: the largest first. */
#ifndef OOMEN_COLLECTOR_SITE_LIST_H
#define OOMEN_COLLECTOR_SITE_LIST_H

#include "model/query.h"

/* Ends with NULL. The caller frees the list; the sites are the model's. NULL when out of memory. */
const struct model_site **site_list(const struct model *model);

/* Likewise, by bytes. */
const Oomen__Holder **holder_list(const Oomen__Walk *walk);

#endif
