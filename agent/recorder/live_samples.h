/* Follows each sample until it is gone, and estimates from the survivors what each site holds. Recorder thread only.
 *
 * Each area has a fixed number of slots. A full area is thinned at random and the rest weigh more, so that estimates
 * stay unbiased and no sample is ever refused. */
#ifndef OOMEN_AGENT_RECORDER_LIVE_SAMPLES_H
#define OOMEN_AGENT_RECORDER_LIVE_SAMPLES_H

#include "agent/recorder/site_table.h"
#include "agent/shared/sample_slots.h"

void live_samples_add(const struct sample_message *message);

/* Lets go of what is gone. */
void live_samples_sweep(void);

/* Sweeps, then sets every site's `now`. Classes are weighed by the average, which the caller knows. */
void live_samples_estimate(double bytes_per_class);

/* What a walk that began at began_us found of the heap sample in a slot. Returns its site, or NULL if the slot has
 * changed hands. */
const struct site *live_samples_note_reach(size_t slot, uintptr_t occupant, uint64_t began_us, enum reach reach);

/* The bytes that a sample stands for, and a correction to that. Only for a slot that live_samples_note_reach has
 * accepted.
 */
double live_samples_weight(size_t slot);
void live_samples_reweigh(size_t slot, double factor);

uint64_t live_samples_allocated_bytes(void);
uint64_t live_samples_dropped(void);

#endif
