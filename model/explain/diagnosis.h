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
    STAGE_INSPECTED, /* there is one walk, and no more is known */
    STAGE_WATCH,
    STAGE_WARNING,
    STAGE_FAILED,
    STAGE_KILLED,
    STAGE_VANISHED, /* the JVM went without a word while its heap was full */
};

struct suspects {
    size_t count;
    Oomen__Suspect ranked[MOST_SUSPECTS];

    Oomen__Owner owners[MOST_SUSPECTS];
    double explained;   /* their share of the growth, or if is_by_size of the area; NAN where that cannot be told */
    bool is_by_size;    /* nothing was seen to grow */
    bool is_too_spread; /* the likeliest explain so little that none is accused */
    bool is_as_before;  /* the first has drained more than once, and is no larger than it was then */
    double bound_bytes; /* what the first needs at its bound; NAN if it has none */
};

/* Why the pattern is what it is. The advice follows from it. */
enum reason {
    REASON_NONE,
    REASON_OUTLIVES_WORK,    /* a leak: it grew, and its owner stays */
    REASON_LOADERS_PINNED,   /* a leak: copies of the same classes */
    REASON_HELD_BY_THREAD,   /* probably a leak: it grew in a thread's own main or run method */
    REASON_OWNER_UNKNOWN,    /* probably a leak: it grew, and nothing says who holds it */
    REASON_RUNNING_WORK,     /* an overload */
    REASON_DISTINCT_CLASSES, /* an overload: each is needed once */
    REASON_BOUND_TOO_LARGE,  /* an overload */
    REASON_LEVEL,            /* an overload: the area was about as full for as long as it was seen */
    REASON_HEAP_CANNOT_FIT,  /* an overload: nothing grows, but garbage alone can fill the process */
    REASON_KEPT_BY_MALLOC,   /* fragmentation */
    REASON_SUDDEN_AND_KEPT,  /* probably a leak: too fast for a trend, but a lasting owner was seen to take it */
    REASON_AS_BEFORE,        /* probably an overload: its owner has often been as large, and drained */
    REASON_TOO_SUDDEN,       /* probably an overload: it filled before any trend could show */
};

/* The state of the JVM around the trouble. */
struct circumstances {
    double heap_limit, outside_heap, process_used, process_limit;
    double heap_kept, beside_heap; /* the second is all else that counts against the process's limit */
    const Oomen__Account *account; /* or NULL */
    bool limits_overlap;           /* the process would be killed before the heap was full */
    bool is_heap_set_too_large;    /* and that is down to the settings alone */
    double heap_setting;           /* -Xmx, of which some collectors can use only heap_limit */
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
    bool is_walk_partial;
};

enum walk_lack { WALK_LACK_NONE, WALK_LACK_NOT_IN_TIME, WALK_LACK_NOT_POSSIBLE, WALK_LACK_OUTDATED };

struct diagnosis {
    Oomen__Area area;
    Oomen__Area limited_area; /* whose limit is in question: native, where the area is filling the process */
    Oomen__Pattern pattern;
    enum stage stage;
    enum reason reason;
    Oomen__MoreMemory more_memory;
    bool has_ended;                /* so there is no time left to count */
    bool is_of_process;            /* it is the process's memory that ran out, whichever area took it */
    const Oomen__Growth *growth;   /* or NULL */
    const Oomen__Episode *episode; /* or NULL */
    Oomen__Growth whole_growth;    /* where `growth` points once it has been traced to its onset */
    struct suspects suspects;
    struct model_forecast forecast; /* of the limited area */
    double stated_limit;            /* the limited area's, as its flag has it */
    bool was_oom_killed;            /* the kernel says so */
    bool hit_other_code;            /* the method that made the first suspect was not on the failing stack */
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
