/* What the kernel knows of one thread, and of the process as a whole. */
#ifndef OOMEN_AGENT_OS_TASK_H
#define OOMEN_AGENT_OS_TASK_H

#include "proto/names.h"
#include <stdbool.h>
#include <stdint.h>

/* These three are safe in any context. */
int32_t task_id(void);
void task_yield(void);
void task_add_own_name(struct name *name); /* the kernel keeps the first 15 bytes */

/* True if the calling thread blocks a signal that Java threads do not, as it would while it handles one. Any context.
 */
bool task_may_be_in_handler(void);

/* The name of another thread. False if it has ended. */
bool task_add_name(int32_t id, struct name *name);

/* The cores that the calling thread may run on; 1 if that is unknown. */
uint64_t task_usable_cores(void);

/* How long ago the process started; 0 if that is unknown. */
uint64_t process_age_us(void);

/* A number that tells this process from others that have had its pid. */
uint64_t process_random_id(void);

#endif
