/* A made-up JVM with a known truth, and an agent that treats the model as the real one does: it walks when asked and
 * able, records alerts, and opens each segment with a checkpoint. Weeks pass in milliseconds. */
#ifndef OOMEN_TESTS_SUPPORT_SIMULATION_H
#define OOMEN_TESTS_SUPPORT_SIMULATION_H

#include "model/model.h"

#define HOUR_S 3600.0
#define DAY_S 86400.0
#define MEGABYTE 1048576.0

/* Sets an optional field of a message. */
#define SET(message, field, value) ((message).has_##field = true, (message).field = (value))

/* Sizes are shares of the heap's limit. What is left at 0 is absent. */
struct scenario {
    uint64_t seed;
    double limit_bytes;
    double quiet_s;    /* in which only the base is kept, before the story and all its times begin */
    double duration_s; /* unless the heap runs out first */
    double tick_s;     /* between snapshots */

    double base;  /* kept from the start */
    double cache; /* fills in a straight line, then stays */
    double cache_fill_s;
    bool cache_is_bounded, cache_is_expected; /* a walk reads its bound; the user declares its size */
    double leak_onset_s;
    double leak_per_s;
    double leak_step_s; /* it arrives in steps, about this far apart */
    double daily;       /* from trough to peak */
    double batch;       /* builds up and is dropped, over and over */
    double batch_period_s;
    double batch_idle; /* the share of each period in which there is none */
    double step;       /* arrives at once, and stays */
    double step_at_s;
    double noise; /* work in flight: anything up to this */

    double garbage_period_s; /* promoted garbage fills the rest of the heap this often */
    bool garbage_is_soft;    /* and collections keep it until the heap is full */
    double walk_s;           /* the CPU that a walk of the full heap takes; 0 where the heap cannot be walked */
    double gaps;             /* as under ZGC: this share of what is kept is lost between objects */
    double idle_young; /* as under Parallel: this share of the heap is survivor space that nothing can be kept in */
    bool lacks_sampler;

    const char *leak_class; /* byte[] by default */
    const char *trace_path; /* where to write the run, if anywhere */
    uint64_t maxsize_bytes; /* 64 MB by default */
    bool is_killed;         /* the trace gets no End */
};

/* Times count from the start of the story, and are NAN for what never happened. */
struct outcome {
    struct model *model; /* the agent's own, which the caller frees */
    double first_watch_s;
    double last_watch_s; /* when the alert that led up to the first warning was raised */
    double first_warning_s;
    double foretold_s; /* the time left, as that warning gave it */
    double failed_s;
    int warnings; /* without the repeats of one that is open */
    int repeats, clearings;
    int walks;
    int segments;
    char warning[2048]; /* the log's words */
    char verdict[2048];
};

/* The leak is allocated at Leak.add:20 and held by static app.Leak.ALL; the cache at Cache.load:10. */
struct outcome simulate(const struct scenario *scenario);

/* A 40% cache, and from the 20th second a leak of 1% a second: 70% at 50 s, and full at 80 s. It writes run.trace. */
struct scenario late_leak(double duration_s);

/* The next of a seeded sequence, evenly spread between two bounds. */
double random_between(uint64_t *seed, double low, double high);

#endif
