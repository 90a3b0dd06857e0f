/* When to walk a thrashing heap, and when to give its verdict. On the recorder's thread.
 *
 * The walk needs a safepoint of its own, which back-to-back collections can hold off for many seconds. So it is asked
 * for ahead of the failure, and the verdict waits for it only briefly. */
#ifndef OOMEN_AGENT_RECORDER_THRASHING_VERDICT_H
#define OOMEN_AGENT_RECORDER_THRASHING_VERDICT_H
#include <stdbool.h>
#include <stdint.h>

/* At each tick. */
void thrashing_verdict_review(bool wants_walk, bool has_failed);

void thrashing_verdict_note_walk(void);

/* UINT64_MAX if none is waiting. */
uint64_t thrashing_verdict_due_us(void);

/* True when the verdict is to be given: once, or twice if the walk came only after the first. */
bool thrashing_verdict_take(void);

/* True from a verdict that was given without its walk until that walk comes. */
bool thrashing_verdict_lacked_walk(void);

#endif
