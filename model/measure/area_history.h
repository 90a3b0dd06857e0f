/* Turns gauges, collections and walks into each area's history of kept memory.
 *
 * Memory is kept when pressure on its own area will not free it. For threads, code and native memory the gauge says
 * that. The heap, metaspace and direct memory also hold garbage, so they have two histories: `occupied`, which is cheap
 * and at most too high, and `kept`, which has a point only when a walk or an old collection has measured it. */
#ifndef OOMEN_MODEL_MEASURE_AREA_HISTORY_H
#define OOMEN_MODEL_MEASURE_AREA_HISTORY_H

#include "model/store/state.h"

/* Each is called before the record replaces its predecessor in the memory. False when out of memory. */
bool area_history_note_snapshot(struct model *model, const Oomen__Snapshot *snapshot);
bool area_history_note_gc(struct model *model, const Oomen__Gc *gc);
bool area_history_note_walk(struct model *model, const Oomen__Walk *walk);

/* True when a collection can free some of the area. */
bool area_history_hold_garbage(const struct model *model, Oomen__Area area);

/* The history that has a point for each Snapshot: occupied where there is garbage, else kept. */
const Oomen__Series *area_history_level_series(const struct model *model, const Oomen__Track *track);

/* True when no walk can be had, or one is long overdue, so that collections have to measure what is kept. */
bool area_history_lack_walks(const struct model *model);

/* True when what a collection leaves may be softly held, and so says nothing: collections spare soft references until
 * the heap is full. The last walk found much, or their count has multiplied since the given time. */
bool area_history_may_be_soft(const struct model *model, double since_s);

#endif
