/* Time and waiting. Everything here is safe in any context, the helper process and signal handlers included. */
#ifndef OOMEN_AGENT_OS_CLOCK_H
#define OOMEN_AGENT_OS_CLOCK_H

#include "agent/os/cpu.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define MS_US(ms) ((uint64_t)(ms)*1000U)
#define SECONDS_US(seconds) ((uint64_t)(seconds)*1000000U)

/* Sets the origin to age_us ago: the JVM's start. */
void clock_start(uint64_t age_us);
uint64_t clock_start_epoch_ms(void);

/* Monotonic, since the JVM's start. */
uint64_t clock_us(void);
uint64_t clock_ns(void);

/* Sleeps while *word is `seen`, up to the deadline. False if the deadline passed with no change. */
bool wait_while(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline_us);
void wake_all(_Atomic uint32_t *word);

/* Spaces out a job so that it takes at most one part in `share` of a core. */
struct pace {
    uint64_t next_us, began_cpu_us;
};

/* If it is time, or the job is urged, returns true; pace_end must then follow the job, on the same thread. */
bool pace_begin(struct pace *pace, bool is_urged);
void pace_end(struct pace *pace, uint64_t share);

#endif
