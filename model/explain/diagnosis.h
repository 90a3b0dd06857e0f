/* A verdict before it is put into words: every fact that the words need, and no English.
 *
 * It borrows from the model, and parts of it point to other parts, so it is not to be moved or kept. Amounts are
 * bytes, or threads, and NAN is unknown. */
#ifndef OOMEN_MODEL_EXPLAIN_DIAGNOSIS_H
#define OOMEN_MODEL_EXPLAIN_DIAGNOSIS_H

#include "model/store/spelling.h"
#include "model/store/types.h"

enum { MOST_SUSPECTS = 3, MOST_SUSPECT_FRAMES = 64, MOST_HOLDER_STEPS = 25 };

enum stage {
    STAGE_HEALTHY,
    STAGE_WATCH,
    STAGE_WARNING,
    STAGE_FAILED,
    STAGE_KILLED,
    STAGE_VANISHED, /* the JVM went without a word while its heap was full */
};

struct suspects {
    size_t count;
    Oomen__Suspect ranked[MOST_SUSPECTS];
    char *steps[MOST_SUSPECTS][MOST_HOLDER_STEPS];
    Oomen__RootKind root; /* of the first one's holder */
    bool is_close;        /* the second is about as likely as the first */
};

/* The state of the JVM around the trouble. */
struct circumstances {
    double heap_limit, outside_heap, process_used, process_limit;
    bool limits_overlap; /* the process would be killed before the heap was full */
    bool is_near_kill;
    Oomen__ThreadLimit thread_limit;  /* 0 if unknown */
    const Oomen__GcTotals *thrashing; /* NULL unless it goes on */
    uint64_t stalls;
    /* Each of these is 0 unless it is notable. */
    double region_waste, soft_bytes, finalizer_backlog, promoted_per_s;
    bool has_region_size_flag;
    const Oomen__Ages *ages; /* if promoted_per_s is not 0 */
    double dead_direct_bytes;
    bool frees_dead_buffers;
};

enum walk_lack { WALK_LACK_NONE, WALK_LACK_NOT_IN_TIME, WALK_LACK_NOT_POSSIBLE };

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
    struct model_forecast forecast; /* of the limited area */
    double stated_limit;            /* the limited area's, as its flag has it */
    bool was_oom_killed;            /* the kernel says so */
    bool hit_victim;                /* the error hit other code than that which made the first suspect */
    enum walk_lack walk_lack;
    double walk_age_s; /* 0 unless the walk is stale */
    struct circumstances around;
};

/* How a JVM died, where there is no sign that memory did it. */
struct death {
    enum model_ending ending;
    enum model_cause cause;
    const Oomen__End *end; /* or NULL */
    double process_used, process_limit;
};

#endif
