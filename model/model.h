/* The model: records in; runtime areas, trends, alerts and the verdict out.
 *
 * It has no JVM, no I/O and no clock, so the agent, the collector and replay get the same answers from the same
 * records. A Checkpoint record replaces everything that it knows, so its state is a function of one segment and its
 * memory is bounded by the segment's size. Records are untrusted. One thread uses a model at a time. */
#ifndef OOMEN_MODEL_MODEL_H
#define OOMEN_MODEL_MODEL_H

#include "model/render/log_lines.h"
#include "model/render/names.h"
#include "model/render/text.h"
#include "model/store/types.h"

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

/* True when that failure is near, so that its evidence can be gathered first, and for as long as it lasts. */
bool model_expects_failure(const struct model *model);

enum model_walk_need model_walk_need(const struct model *model);

/* True while nothing in the heap grows and walks can measure it, so that few samples are needed. */
bool model_heap_is_calm(const struct model *model);

/* True when the area is growing enough that the agent should start to attribute it to sites. */
bool model_wants_attribution(const struct model *model, Oomen__Area area);

/* True when some area is close enough to its limit, in size or in time, to deserve frequent snapshots. */
bool model_is_near_limit(const struct model *model);

/* True when some area has just risen fast enough to fill within minutes, so that its trend is needed soon. */
bool model_is_rising_fast(const struct model *model);

/* True when the failure's request seems to explain it. A walk may show otherwise, unless the request could never have
 * been met. */
bool model_is_oversized(const struct model *model, const Oomen__Failure *failure);
bool model_failure_wants_walk(const struct model *model, const Oomen__Failure *failure);

/* True when the area has failed and has since had room again, so that its next failure is new trouble. */
bool model_has_recovered(const struct model *model, Oomen__Area area);

/* The log's words, starting "warning: " or "cleared: " (one line) or "verdict: " (at most nine), cut to fit. */
void model_say_warning(const struct model *model, Oomen__Area area, char *text, size_t size_bytes);
void model_say_cleared(const struct model *model, Oomen__Area area, char *text, size_t size_bytes);
void model_say_verdict(const struct model *model, Oomen__Area area, char *text, size_t size_bytes);

/* One line that starts "note: ", if -Xmx cannot fit the limit that was set on the process. False if it can. */
bool model_say_misfit(const struct model *model, char *text, size_t size_bytes);

/* The rest is for views. Pointers are borrowed until the next model_apply, and NULL means "not known". Every string in
 * the answers came from the observed program, except a verdict's sentences. */

/* The time of the latest record. */
uint64_t model_now_us(const struct model *model);

/* All that the model remembers, never NULL: the latest jvm, snapshot, regions, ages, headers, threads, censuses, walk
 * and end (each may be NULL), the allocation and promotion rates, gc totals (never NULL), alerts and episodes of
 * failure (oldest first). proto/oomen.proto describes each. The columns of Regions are of equal length. */
const Oomen__Checkpoint *model_state(const struct model *model);

/* The area's gauge in the latest Snapshot. */
const Oomen__Gauge *model_gauge(const struct model *model, Oomen__Area area);

/* The value of one of Jvm.flags. */
const char *model_flag(const struct model *model, const char *name);

/* What the agent could not keep, plus the records that the model rejected. */
uint64_t model_dropped(const struct model *model);

const struct model_site *model_site(const struct model *model, uint32_t id);

/* The first site when `previous` is NULL, and NULL after the last. */
const struct model_site *model_next_site(const struct model *model, const struct model_site *previous);

/* How much the site's kept bytes grew in the later part of its area's growth, or else in the last third of the run.
 * 0 for a site that was never among its area's largest. */
double model_site_growth_bytes(const struct model *model, const struct model_site *site);

/* For one of MODEL_FORECAST_AREAS. */
struct model_forecast model_forecast(const struct model *model, Oomen__Area area);

/* Failures of the area so far. */
uint64_t model_failure_count(const struct model *model, Oomen__Area area);

/* Only the caller can know whether more records may come. An End record overrules it. */
enum model_ending model_ending(const struct model *model, bool is_live);

/* Whether a lack of memory ended the run. */
enum model_cause model_cause(const struct model *model, bool is_live);

/* The verdict that a report leads with. Free it with model_verdict_free. NULL when out of memory. */
Oomen__Verdict *model_verdict(const struct model *model, bool is_live);
/* What the latest walk alone says: the likeliest owners, and advice for the first. Its pattern means nothing. */
Oomen__Verdict *model_inspection(const struct model *model);

void model_verdict_free(Oomen__Verdict *verdict);

#endif
