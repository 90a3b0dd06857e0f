/* The parts of the runtime-area view. Each draws nothing but a word on what is unknown when the JVM did not tell. */
#ifndef OOMEN_COLLECTOR_LIVE_PANELS_H
#define OOMEN_COLLECTOR_LIVE_PANELS_H

#include "collector/live/canvas.h"
#include "model/model.h"

/* The whole view: the JVM and its alerts, the areas as bars, the heap's inside, and the threads. */
void panels_draw(struct canvas *canvas, const struct model *model);

/* The region map, the ages, the object headers and the largest classes. */
void panels_draw_heap(struct canvas *canvas, const struct model *model);

/* "?" when it is not known. */
struct phrase panels_size(bool is_known, uint64_t bytes);

/* "eden", "collection_set" and so on. */
const char *panels_region_key(uint32_t kind);

#endif
