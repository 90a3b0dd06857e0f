/* The thresholds that decide alerts and patterns. Each is a share of a limit or of a growth's own length, so the same
 * rules hold for a 32 MB heap that fails in ten seconds and a 32 GB one that fails in six weeks. */
#ifndef OOMEN_MODEL_STORE_THRESHOLDS_H
#define OOMEN_MODEL_STORE_THRESHOLDS_H

/* A cache that is filling looks just like a leak. Caches are sized to leave the collector room, so only growth past
 * this share of the limit is worth waking someone for. */
#define WARNING_SHARE 0.70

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

/* A rise is a repeat, as in a batch or a daily cycle, when the level was about as high within this many of its own
 * lengths before it. */
#define REPEAT_MEMORY 8.0

/* Full collections that leave the heap over WARNING_SHARE run up a debt of their pauses, and each second that the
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

#endif
