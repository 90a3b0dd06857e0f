/* The thresholds that decide alerts and patterns. Each is a share of a limit or of a growth's own length, so the same
 * rules hold for a 32 MB heap that fails in ten seconds and a 32 GB one that fails in six weeks. */
#ifndef OOMEN_MODEL_STORE_THRESHOLDS_H
#define OOMEN_MODEL_STORE_THRESHOLDS_H

/* A cache whose bound cannot be read looks just like a leak while it fills. Caches are sized to leave the collector
 * room, so only growth past this share of the limit is worth waking someone for. */
#define WARNING_SHARE 0.70

/* They are sized by -Xmx, though. Where the collector can use less than that, the warning waits for this share of what
 * it can use. */
#define LATEST_WARNING_SHARE 0.80

/* Past this share it no longer matters that the area has been as full before. */
#define NEARLY_FULL_SHARE 0.90

/* Shorter growth is a step or a burst. Troughs are compared over a window a quarter longer than this. */
#define LEAST_GROWTH_S 2.0

/* Smaller growth is noise: the first share of the limit for a watch, the second for a warning. */
#define WATCH_GROWTH_SHARE 0.02
#define WARNING_GROWTH_SHARE 0.05

/* Where the limit is far away or absent, growth still deserves a watch once it is a quarter of the level and more than
 * a JVM's warm-up commonly adds. */
#define WATCH_GROWTH_OF_LEVEL 0.25
#define WATCH_GROWTH_BYTES (64.0 * 1024 * 1024)
#define WATCH_GROWTH_THREADS 256.0

/* Growth is steady when every part of it runs at no less than this share of its average rate. */
#define STEADY_SHARE 0.5

/* A warning extrapolates no further than this many times the growth that was seen. */
#define FORECAST_REACH 3.0

/* A collection that leaves this share of the heap has freed too little to be worth its pause. */
#define FUTILE_SHARE 0.70

/* Futile full collections run up a debt of their pauses, and each second that the
 * program runs pays off this much: so the debt grows while they take over a third of the time. */
#define DEBT_REPAID_PER_S 0.5

/* A stall counts this many times over: a concurrent collector has been slowing the program well before it stops it. */
#define STALL_WEIGHT 2.0

/* Humongous waste and soft references matter from this share of the heap, and collections from this share of time. */
#define NOTABLE_SHARE 0.10

/* With at least this many such collections, the first debt is thrashing and the second is as good as a failure. */
#define THRASHING_COLLECTIONS 3
#define THRASHING_DEBT_S 1.0
#define FAILING_DEBT_S 5.0

/* Nothing is walked or attributed while the JVM starts. */
#define START_UP_S 1.0

/* Walks that take longer are spaced out in proportion. */
#define CHEAP_WALK_S 0.05

/* A level that has risen by less than this share of its growth's rate, over the last eighth of that growth, is flat. */
#define FLAT_SHARE 0.25

/* A step raises the floor by this share of the limit. Growth in steps goes on for this many times the longest wait
 * between two, and for twice that if it is an array that doubles. */
#define STEP_SHARE 0.04
#define STEP_PATIENCE 2.5

/* Steps are told of only from this share of the limit: below it, two of them are as likely to be two deployments. */
#define NOTABLE_STEPS_LEVEL 0.5

/* An owner is a suspect from the first share of a growth. Suspects that together have less than the second are not
 * accused. */
#define SUSPECT_SHARE 0.10
#define ACCUSING_SHARE 0.25

/* An owner has drained when it has lost this share of its peak. It may then come back to a little over that peak, which
 * walks see only roughly, before it counts as growing. */
#define DRAINED_SHARE 0.25
#define PEAK_TOLERANCE 1.15

/* Owners that will level off are harmless if all that is kept then stays under this share of the limit. */
#define FITTING_SHARE 0.95

/* A bound that does not fit is warned of from this share of the limit. One that needs over that many times the limit
 * was never meant to be reached, and counts as none. */
#define EARLY_WARNING_SHARE 0.40
#define NOMINAL_BOUND_LIMITS 8.0

/* A warning is given again when the time left has shrunk by this factor and is still worth acting on, a few times. */
#define REPEAT_SHRINKAGE 4.0
#define REPEAT_LEAST_S 120.0
#define MOST_REPEATS 3

/* A failed request under the first share of the limit is ordinary work: something else has filled the area. From the
 * second share on, an area that is in use is full. */
#define ORDINARY_REQUEST_SHARE 0.125
#define FULL_SHARE 0.70

/* No program has more class loaders than this in one field unless it keeps making them. */
#define MANY_LOADERS 200

#endif
