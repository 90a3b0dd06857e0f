/* Decides what kind of trouble an area is in, and which trouble a report leads with. model/render/summary.h words it.
 */
#ifndef OOMEN_MODEL_EXPLAIN_VERDICT_H
#define OOMEN_MODEL_EXPLAIN_VERDICT_H

#include "model/explain/suspects.h"
#include "model/store/state.h"

enum stage { STAGE_WATCH, STAGE_WARNING, STAGE_FAILED, STAGE_KILLED, STAGE_VANISHED };

/* A verdict before it is put into words. */
struct diagnosis {
    Oomen__Area area;
    Oomen__Area limited_area; /* whose limit is in question: native, where the area is filling the process */
    Oomen__Pattern pattern;
    enum stage stage;
    bool is_of_process;            /* it is the process's memory that ran out, whichever area took it */
    const Oomen__Growth *growth;   /* or NULL */
    const Oomen__Episode *episode; /* or NULL */
    Oomen__Growth whole_growth;    /* where `growth` points once it has been traced to its onset */
    struct suspects suspects;
};

/* Both return an owned message, or NULL when out of memory. */
Oomen__Verdict *verdict_of_episode(const struct model *model, const Oomen__Episode *episode);
Oomen__Verdict *verdict_of_alert(const struct model *model, Oomen__Area area);

#endif
