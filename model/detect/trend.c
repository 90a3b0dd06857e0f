#include "model/detect/trend.h"

#include "model/store/thresholds.h"

#include <math.h>
#include <stdlib.h>

enum { PARTS = 4, POINTS = PARTS + 1, PAIRS = POINTS * (POINTS - 1) / 2 };

/* Each window is this share of the one before: close enough for one of them to fit any cycle or onset. */
static const double WINDOW_STEP = 0.85;

/* However well the troughs line up, the future is not known better than this share of the rate. */
static const double LEAST_DOUBT = 0.2;

/* Where points are sparse, a step can hide in the gap between two. No gap may hold more than this of the growth. */
static const double LARGEST_RISE_SHARE = 2.0 / 3;

/* The last point is no trough, and may stand on a spike. But far above the troughs it is a step. */
static const double LAST_RISE_FACTOR = 3;

static double slope(struct point from, struct point to)
{
    return (to.value - from.value) / (to.at_s - from.at_s);
}

/* Where each part starts, then the end. Parts are equal in time or, if that leaves one empty, in points. */
static bool cut_window(const Oomen__Series *series, double window_s, size_t bounds[PARTS + 1])
{
    const double start_s = series_last(series).at_s - window_s;
    bool has_empty_part = false;
    bounds[PARTS] = series_count(series);
    for (size_t part = PARTS; part-- > 0;) {
        bounds[part] = series_index(series, start_s + window_s * (double)part / PARTS);
        has_empty_part |= bounds[part] >= bounds[part + 1];
    }
    const size_t count = bounds[PARTS] - bounds[0];
    for (size_t part = 1; has_empty_part && part < PARTS; part++) {
        bounds[part] = bounds[0] + count * part / PARTS;
    }
    return count >= PARTS && (!has_empty_part || count < 2 * PARTS);
}

/* The trough of each part, then the last point. False unless they rise. */
static bool find_troughs(const Oomen__Series *series, double window_s, struct point points[POINTS])
{
    size_t bounds[PARTS + 1];
    if (!cut_window(series, window_s, bounds)) {
        return false;
    }
    for (int part = 0; part < PARTS; part++) {
        size_t lowest = bounds[part];
        for (size_t index = lowest; index < bounds[part + 1]; index++) {
            lowest = series->low[index] < series->low[lowest] ? index : lowest;
        }
        points[part] = series_point(series, lowest);
        if (part > 0 && points[part].value <= points[part - 1].value) {
            return false;
        }
    }
    points[PARTS] = series_last(series);
    return true;
}

static bool is_steady(const struct point points[POINTS])
{
    const double least_per_s = STEADY_SHARE * slope(points[0], points[PARTS - 1]);
    const double most_rise = LARGEST_RISE_SHARE * (points[PARTS - 1].value - points[0].value);
    for (int i = 1; i < POINTS; i++) {
        const double rise = points[i].value - points[i - 1].value;
        if (rise < least_per_s * (points[i].at_s - points[i - 1].at_s) ||
            rise > (i < PARTS ? most_rise : LAST_RISE_FACTOR * most_rise)) {
            return false;
        }
    }
    return points[PARTS].at_s - points[0].at_s >= LEAST_GROWTH_S;
}

static int compare_slopes(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The rate is the median of the slopes between pairs of points (Theil and Sen), and their quartiles give its range. */
static Oomen__Growth measure(const Oomen__Series *series, const struct point points[POINTS])
{
    double slopes[PAIRS] = {0};
    size_t count = 0;
    for (int from = 0; from < POINTS; from++) {
        for (int to = from + 1; to < POINTS; to++) {
            if (points[to].at_s > points[from].at_s) {
                slopes[count++] = slope(points[from], points[to]);
            }
        }
    }
    qsort(slopes, count, sizeof *slopes, compare_slopes);

    const struct point last = points[PARTS];
    Oomen__Growth growth = OOMEN__GROWTH__INIT;
    growth.began_s = points[0].at_s;
    growth.seen_s = last.at_s;
    growth.from = points[0].value;
    growth.per_s = slopes[(count - 1) / 2];
    growth.slow_per_s = fmin(slopes[count / 4], growth.per_s * (1 - LEAST_DOUBT));
    growth.fast_per_s = fmax(slopes[count * 3 / 4], growth.per_s * (1 + LEAST_DOUBT));
    growth.grown = fmin(last.value - growth.from, growth.per_s * trend_length_s(&growth));
    growth.peak = last.value;
    for (size_t i = series_index(series, last.at_s - trend_length_s(&growth) / PARTS); i < series_count(series); i++) {
        const struct point high = series_high(series, i);
        growth.peak = fmax(growth.peak, high.value + growth.per_s * (last.at_s - high.at_s));
    }
    return growth;
}

bool trend_find(const Oomen__Series *series, double least_growth, Oomen__Growth *growth)
{
    const struct point last = series_last(series);
    if (series_count(series) < PARTS || last.value - series_lowest_since(series, 0) < least_growth) {
        return false;
    }
    const double shortest_s = LEAST_GROWTH_S * POINTS / PARTS;
    double window_s = last.at_s - series_point(series, 0).at_s + 1e-3; /* so that rounding keeps the first point */
    while (window_s >= shortest_s) {
        struct point points[POINTS];
        if (find_troughs(series, window_s, points) && is_steady(points)) {
            *growth = measure(series, points);
            if (growth->grown >= least_growth) {
                return true;
            }
        }
        window_s = window_s > shortest_s ? fmax(window_s * WINDOW_STEP, shortest_s) : 0;
    }
    return false;
}

bool trend_is_repeat(const Oomen__Series *series, const Oomen__Growth *growth)
{
    const size_t began = series_index(series, growth->began_s);
    if (began == 0) {
        return false;
    }

    const double before = series_highest(series, 0, series_point(series, began - 1).at_s).value;
    double since = 0;
    for (size_t i = began + 1; i < series_count(series); i++) {
        since = fmax(since, (double)series->high[i]);
    }
    return since - before < growth->grown / PARTS;
}
