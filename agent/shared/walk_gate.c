#include "agent/shared/walk_gate.h"

#include "agent/os/clock.h"

bool gate_advance(struct gate *gate, enum gate_stage from, enum gate_stage to)
{
    uint32_t expected = from;
    const bool advanced = atomic_compare_exchange_strong(&gate->stage, &expected, to);
    wake_all(&gate->stage);
    return advanced;
}

void gate_release(struct gate *gate)
{
    gate->stage = GATE_RELEASED;
    wake_all(&gate->stage);
}
