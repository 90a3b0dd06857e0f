/* How a run ended, and which failure ended it. */
#ifndef OOMEN_MODEL_EXPLAIN_ENDING_H
#define OOMEN_MODEL_EXPLAIN_ENDING_H

#include "model/store/state.h"

/* NULL while the JVM runs, or if it survived all of its failures. */
const Oomen__Episode *ending_fatal_episode(const struct model *model, enum model_ending ending);

/* True when the process was killed at, or close to, its memory limit. */
bool ending_was_memory_kill(const struct model *model, enum model_ending ending);

/* True when the JVM went without a word while its heap was full, as -XX:+ExitOnOutOfMemoryError makes it do where the
 * agent has no hooks. */
bool ending_left_heap_full(const struct model *model, enum model_ending ending);

/* model/model.h describes these two. */
enum model_ending ending_of(const struct model *model, bool is_live);
enum model_cause ending_cause(const struct model *model, bool is_live);

#endif
