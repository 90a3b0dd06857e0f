/* How much a walk may cost: the CPU that walks may take over time, how long one may last, and the rest after spoiled
 * ones. */
#ifndef OOMEN_AGENT_HEAP_WALK_BUDGET_H
#define OOMEN_AGENT_HEAP_WALK_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* CPU time that walks beside the application may still use. Zeroed, it is full. One thread at a time. */
struct walk_credit {
    int64_t spent_us;
    uint64_t refilled_at_us, last_walk_cpu_us;
};

/* A walk that a warning waits for may overdraw the credit, once. */
bool walk_credit_allows(struct walk_credit *credit, uint64_t now_us, bool is_urgent);
void walk_credit_spend(struct walk_credit *credit, uint64_t cpu_us, bool was_completed);

/* The rest may be called in any context. */

uint64_t walk_budget_beside_us(void);

/* How long the walk at a failure may hold the JVM. */
uint64_t walk_budget_at_failure_us(void);

/* Within that, how long a failing JVM may be held while its strongly reachable objects are counted. */
uint64_t walk_budget_for_objects_us(uint64_t used_bytes, double objects_per_byte);

/* False while a walk is open, and for a while after many were spoiled. */
bool walk_budget_is_rested(void);

/* True when the last few walks were all spoiled, as by a collector that moves objects more often than one takes. */
bool walks_keep_failing(void);

#endif
