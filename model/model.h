/* The model: records in; runtime areas, trends, alerts and the verdict out.
 *
 * It has no JVM, no I/O and no clock, so the agent, the collector and replay get the same answers from the same
 * records. A Checkpoint record replaces everything that it knows, so its state is a function of one segment and its
 * memory is bounded by the segment's size. Records are untrusted. One thread uses a model at a time. */
#ifndef OOMEN_MODEL_MODEL_H
#define OOMEN_MODEL_MODEL_H

#include "proto/oomen.pb-c.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct model;

/* NULL when out of memory. */
struct model *model_new(void);
void model_free(struct model *model);

/* Copies what it needs. A record that is malformed, or that there is no memory for, is counted as dropped. */
void model_apply(struct model *model, const Oomen__Record *record);

/* What the next segment must open with, at most budget_bytes when packed. It shares no memory with the model; free it
 * with oomen__checkpoint__free_unpacked(checkpoint, NULL). NULL when out of memory. */
Oomen__Checkpoint *model_checkpoint(const struct model *model, size_t budget_bytes);

/* For the agent, after each Snapshot: an alert level that should change now. The agent records and applies it, then
 * asks again. */
bool model_next_alert(const struct model *model, Oomen__Alert *alert);

/* For the agent, after each Snapshot: a failure for which the JVM throws nothing, which is a collector that thrashes
 * on and on. The agent records it like any other, with its walk and its verdict. It has no count and owns no memory. */
bool model_next_failure(const struct model *model, Oomen__Failure *failure);

enum model_walk_need {
    MODEL_WALK_NONE,
    MODEL_WALK_USEFUL, /* an area may have grown since the last walk: walk if the CPU budget allows */
    MODEL_WALK_URGENT, /* a warning waits for it */
};

enum model_walk_need model_walk_need(const struct model *model);

/* True when the area is growing enough that the agent should start to attribute it to sites. */
bool model_wants_attribution(const struct model *model, Oomen__Area area);

/* True when some area is close enough to its limit, in size or in time, to deserve frequent snapshots. */
bool model_is_tense(const struct model *model);

/* True when some area has just risen fast enough to fill within minutes, so that its trend is needed soon. */
bool model_is_brisk(const struct model *model);

/* True when the failure's request alone explains it, so that a walk would add nothing. */
bool model_is_oversized(const struct model *model, const Oomen__Failure *failure);

/* The log's words, starting "warning: " (one line) or "verdict: " (at most nine), cut to fit. */
void model_say_warning(const struct model *model, Oomen__Area area, char *text, size_t size_bytes);
void model_say_verdict(const struct model *model, Oomen__Area area, char *text, size_t size_bytes);

#endif
