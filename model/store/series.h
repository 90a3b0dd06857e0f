/* A level's history in a fixed number of points, whether the run lasts ten seconds or six weeks.
 *
 * When a series is full, the two neighbours that are closest together for their age become one, so the gaps between
 * points grow in proportion to age. The survivor is the lower, which keeps the troughs that trends are made of. */
#ifndef OOMEN_MODEL_STORE_SERIES_H
#define OOMEN_MODEL_STORE_SERIES_H

#include "proto/oomen.pb-c.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    SERIES_FINE_POINTS = 128,  /* gaps of about an eighth of their age, after six weeks */
    SERIES_COARSE_POINTS = 48, /* about a third */
    SERIES_OWNER_POINTS = 24,  /* an owner has a point only for each walk */
};

struct point {
    double at_s;
    double value;
};

/* For series read from a trace: the columns agree, time runs forward, and the length is in bounds. */
bool series_is_sound(const Oomen__Series *series);

/* A time before the last point's counts as that time. False when out of memory. */
bool series_add(Oomen__Series *series, size_t most_points, double at_s, double value);

/* Merges points until there are at most most_points, but never fewer than 3. */
void series_thin(Oomen__Series *series, size_t most_points);

static inline size_t series_count(const Oomen__Series *series)
{
    return series ? series->n_at_ms : 0;
}

static inline struct point series_point(const Oomen__Series *series, size_t index)
{
    return (struct point){(double)series->at_ms[index] / 1e3, (double)series->low[index]};
}

/* NAN in both members when the series is empty or NULL. */
struct point series_last(const Oomen__Series *series);

/* The index of the first point at or after at_s; the count when there is none. */
size_t series_index(const Oomen__Series *series, double at_s);

/* The highest value of the span that a point stands for, at the latest time that it can have had. */
struct point series_high(const Oomen__Series *series, size_t index);

/* The highest value between two times, counting the level that was in force at the first. Before the series begins its
 * first point stands in. NAN when the series is empty. */
struct point series_highest(const Oomen__Series *series, double from_s, double to_s);

/* The lowest value from a time on. NAN when there is none. */
double series_lowest_since(const Oomen__Series *series, double from_s);

/* How much a history is worth keeping: one that has drained may be needed to tell that it will again. */
double history_weight(const Oomen__History *history);

#endif
