#include "agent/shared/worker_requests.h"

#include "agent/os/clock.h"
#include "agent/os/numbers.h"
#include "agent/shared/walk_state.h"

enum {
    POLL_LEAD_MS = 3, /* before a Snapshot */
    FIRST_POLL_MS = 90,
};

static _Atomic uint32_t requests;
static _Atomic uint64_t next_snapshot_us, snapshot_period_us;
static struct gate *_Atomic gate_to_hold;

void worker_request(uint32_t wanted)
{
    if ((atomic_fetch_or(&requests, wanted) & wanted) != wanted)
        wake_all(&requests);
}

void worker_request_hold(struct gate *gate)
{
    gate_to_hold = gate;
    walk_state.cancellations++;
    worker_request(WORKER_HOLD);
}

void worker_expect_snapshot(uint64_t at_us)
{
    snapshot_period_us = excess(at_us, clock_us());
    next_snapshot_us = at_us;
}

static uint64_t next_poll_us(void)
{
    const uint64_t now_us = clock_us();
    const uint64_t due_us = excess(next_snapshot_us, MS_US(POLL_LEAD_MS));
    return due_us > now_us ? due_us : now_us + most(snapshot_period_us, MS_US(FIRST_POLL_MS));
}

uint32_t worker_await_requests(void)
{
    wait_while(&requests, 0, next_poll_us());
    return atomic_exchange(&requests, 0);
}

bool worker_is_asked_to_hold(void)
{
    return requests & WORKER_HOLD;
}

struct gate *worker_gate_to_hold(void)
{
    return gate_to_hold;
}
