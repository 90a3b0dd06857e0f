/* Where the helper process and the thread that stops the JVM meet, for as long as a walk needs the threads to be still.
 */
#ifndef OOMEN_AGENT_SHARED_WALK_GATE_H
#define OOMEN_AGENT_SHARED_WALK_GATE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum gate_stage { GATE_PREPARING, GATE_READY, GATE_HELD, GATE_RELEASED };

/* The helper process makes it READY and, when it is done, RELEASED. Whoever has stopped the threads makes it HELD. */
struct gate {
    _Atomic uint32_t stage;
    _Atomic uint64_t longest_us; /* after which the threads go on regardless */
    _Atomic uint64_t held_us;
};

/* Any context. False if the gate was not at `from`. */
bool gate_advance(struct gate *gate, enum gate_stage from, enum gate_stage to);
void gate_release(struct gate *gate);

#endif
