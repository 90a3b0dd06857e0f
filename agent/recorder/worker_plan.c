#include "agent/recorder/worker_plan.h"

#include "agent/heap/walk_budget.h"
#include "agent/probes/classes.h"
#include "agent/shared/host.h"
#include "agent/shared/worker_requests.h"

static bool wants_attribution(const struct model *model, Oomen__Area area)
{
    return host.options.audit || model_wants_attribution(model, area);
}

static uint32_t wanted_walk(const struct model *model)
{
    if (!host.options.holders || !walk_budget_is_rested())
        return 0;
    const enum model_walk_need need = model_walk_need(model);
    if (need == MODEL_WALK_URGENT)
        return WORKER_URGENT_WALK;
    return need == MODEL_WALK_USEFUL || host.options.audit ? WORKER_WALK : 0;
}

/* True each time that there are half as many threads again as at the last such time, which is seldom in any run. */
static bool have_threads_surged(const struct model *model)
{
    enum { THREADS_OF_ANY_JVM = 32 };
    static uint64_t listed_count = THREADS_OF_ANY_JVM;
    const Oomen__Gauge *threads = model_gauge(model, OOMEN__AREA__AREA_THREADS);
    if (!threads || threads->used <= listed_count + listed_count / 2)
        return false;
    listed_count = threads->used;
    return true;
}

void worker_plan(const struct model *model, bool has_new_alert, uint64_t next_us)
{
    static uint32_t armed;
    worker_expect_snapshot(next_us);
    uint32_t wanted = (have_threads_surged(model) || has_new_alert ? WORKER_THREADS : 0) | wanted_walk(model);
    wanted |= wants_attribution(model, OOMEN__AREA__AREA_DIRECT) ? WORKER_ARM_DIRECT : 0;
    wanted |= wants_attribution(model, OOMEN__AREA__AREA_NATIVE) ? WORKER_ARM_DIRECT | WORKER_ARM_NATIVE : 0;
    wanted |= wants_attribution(model, OOMEN__AREA__AREA_MAPPED) ? WORKER_ARM_NATIVE : 0;
    wanted &= ~armed;
    armed |= wanted & (WORKER_ARM_DIRECT | WORKER_ARM_NATIVE);
    if (wants_attribution(model, OOMEN__AREA__AREA_METASPACE) ||
        wants_attribution(model, OOMEN__AREA__AREA_CLASS_SPACE))
        classes_arm();
    if (wanted)
        worker_request(wanted);
}
