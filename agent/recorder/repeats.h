/* Tells new trouble from more of the same, so that an area that keeps failing gets one walk and one verdict in the log.
 * Recorder thread only. */
#ifndef OOMEN_AGENT_RECORDER_REPEATS_H
#define OOMEN_AGENT_RECORDER_REPEATS_H

#include "agent/shared/inbox.h"

/* For every failure that is recorded. */
void repeats_note_failure(Oomen__Area area, bool is_oversized, bool wants_walk);

/* The area has room again, so its next failure is new trouble. */
void repeats_note_recovery(Oomen__Area area);

/* True when the area has failed within the last minute and has not recovered. */
bool repeats_is_failing(Oomen__Area area);

/* Then, for one whose thread waits. The first changes nothing. */
bool repeats_would_walk(Oomen__Area area, bool can_walk);
enum failure_reply repeats_reply(Oomen__Area area, bool can_walk);

void repeats_note_evidence(const struct verdict_message *message);
void repeats_note_warning(Oomen__Area area);

/* True if the area's verdict is to be logged now. */
bool repeats_admit_verdict(Oomen__Area area);

/* A bit for each area whose verdict still stands. */
uint32_t repeats_judged_areas(void);

/* Admits the next one, as there is now evidence that the last one lacked. */
void repeats_withdraw_verdict(Oomen__Area area);

#endif
