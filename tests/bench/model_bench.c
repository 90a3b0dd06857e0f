/* What the model costs: time for each Snapshot and memory, after a day in which every area and 500 sites were in use.
 */
#include "tests/support/harness.h"
#include "tests/support/simulation.h"

#include <malloc.h>
#include <stdio.h>

enum { SITES = 500, FRAMES = 16, CHANGED_SITES = 40, SNAPSHOTS = 40000 };

static void define_sites(struct model *model)
{
    for (uint32_t id = 1; id <= SITES; id++) {
        uint32_t frames[FRAMES];
        for (uint32_t depth = 0; depth < FRAMES; depth++) {
            frames[depth] = id > depth ? id - depth : id;
        }
        char name[64];
        snprintf(name, sizeof name, "com.example.service.Handler%u.process:%u", id, id);
        Oomen__Site site = OOMEN__SITE__INIT;
        site.id = id;
        site.area = OOMEN__AREA__AREA_HEAP;
        site.n_frame_texts = FRAMES;
        site.frame_texts = frames;
        Oomen__Names names = {PROTOBUF_C_MESSAGE_INIT(&oomen__names__descriptor),
                              1,
                              &id,
                              1,
                              (char *[]){name},
                              1,
                              (Oomen__Site *[]){&site}};
        model_apply(model, &(Oomen__Record){.body_case = OOMEN__RECORD__BODY_NAMES, .names = &names});
    }
}

static void apply_moment(struct model *model, uint64_t step, double growth, uint64_t *seed)
{
    const uint64_t at_us = step * (uint64_t)(DAY_S * 1e6 / SNAPSHOTS);
    uint32_t ids[CHANGED_SITES];
    uint64_t bytes[CHANGED_SITES];
    for (int row = 0; row < CHANGED_SITES; row++) {
        ids[row] = 1 + random_below(seed, SITES);
        bytes[row] = ids[row] * 10000ULL + random_below(seed, 100000);
    }
    const size_t n = CHANGED_SITES;
    Oomen__SiteTotals totals = {PROTOBUF_C_MESSAGE_INIT(&oomen__site_totals__descriptor),
                                n,
                                ids,
                                n,
                                bytes,
                                n,
                                bytes,
                                n,
                                bytes,
                                n,
                                bytes,
                                n,
                                bytes,
                                n,
                                ids,
                                n,
                                ids};
    model_apply(model,
                &(Oomen__Record){.at_us = at_us, .body_case = OOMEN__RECORD__BODY_SITE_TOTALS, .site_totals = &totals});

    Oomen__Gauge gauges[OOMEN__AREA__AREA_OLD];
    Oomen__Snapshot snapshot = OOMEN__SNAPSHOT__INIT;
    snapshot.gauges = (Oomen__Gauge *[OOMEN__AREA__AREA_OLD]){0};
    for (; snapshot.n_gauges < OOMEN__AREA__AREA_OLD; snapshot.n_gauges++) {
        Oomen__Gauge *gauge = snapshot.gauges[snapshot.n_gauges] = &gauges[snapshot.n_gauges];
        oomen__gauge__init(gauge);
        gauge->area = snapshot.n_gauges + 1;
        SET(*gauge, used, (200 + growth * step / SNAPSHOTS + random_between(seed, 0, 50)) * MEGABYTE);
        SET(*gauge, limit, 1000 * MEGABYTE);
    }
    model_apply(model,
                &(Oomen__Record){.at_us = at_us, .body_case = OOMEN__RECORD__BODY_SNAPSHOT, .snapshot = &snapshot});
}

int main(void)
{
    for (int grows = 0; grows <= 1; grows++) {
        uint64_t seed = 1;

        struct model *model = model_new();
        define_sites(model);
        const double began_s = now_s();
        for (uint64_t step = 1; step <= SNAPSHOTS; step++) {
            apply_moment(model, step, 400 * grows, &seed);
        }
        const double each_us = (now_s() - began_s) * 1e6 / SNAPSHOTS;
        const size_t held_bytes = mallinfo2().uordblks;
        model_free(model);
        printf("%s: %.0f µs for each snapshot with its site totals, %zu KB in all\n",
               grows ? "growing" : "level and noisy", each_us, (held_bytes - mallinfo2().uordblks) / 1024);
    }
    return 0;
}
