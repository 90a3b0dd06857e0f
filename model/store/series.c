#include "model/store/series.h"

#include "model/store/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool series_is_sound(const Oomen__Series *series)
{
    const size_t count = series_count(series);
    if (series && (count > SERIES_FINE_POINTS || series->n_low != count || series->n_high != count)) {
        return false;
    }
    for (size_t i = 1; i < count; i++) {
        if (series->at_ms[i] < series->at_ms[i - 1]) {
            return false;
        }
    }
    return true;
}

static void set_count(Oomen__Series *series, size_t count)
{
    series->n_at_ms = series->n_low = series->n_high = count;
}

/* The first and last points are never merged: they are where the run began and where it stands. */
static void merge_closest(Oomen__Series *series)
{
    const size_t count = series->n_at_ms;
    const uint64_t *at_ms = series->at_ms;
    size_t first = 1;
    double least_gap = INFINITY;
    for (size_t i = 1; i + 2 < count; i++) {
        const double gap = (double)(at_ms[i + 2] - at_ms[i - 1]) / ((double)(at_ms[count - 1] - at_ms[i + 1]) + 1);
        if (gap < least_gap) {
            least_gap = gap;
            first = i;
        }
    }
    const size_t second = first + 1;
    if (series->low[second] < series->low[first]) {
        series->low[first] = series->low[second];
        series->at_ms[first] = series->at_ms[second];
    }
    if (series->high[second] > series->high[first]) {
        series->high[first] = series->high[second];
    }
    uint64_t *const columns[] = {series->at_ms, series->low, series->high};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        memmove(columns[i] + second, columns[i] + second + 1, (count - second - 1) * sizeof(uint64_t));
    }
    set_count(series, count - 1);
}

void series_thin(Oomen__Series *series, size_t most_points)
{
    while (series_count(series) > most_points && series_count(series) > 3) {
        merge_closest(series);
    }
}

static bool extend(uint64_t **column, size_t count, uint64_t value)
{
    uint64_t *longer = realloc(*column, (count + 1) * sizeof *longer);
    if (longer) {
        longer[count] = value;
        *column = longer;
    }
    return longer != NULL;
}

bool series_add(Oomen__Series *series, size_t most_points, double at_s, double value)
{
    const size_t count = series->n_at_ms;
    uint64_t at_ms = message_uint(at_s * 1e3);
    if (count > 0 && at_ms < series->at_ms[count - 1]) {
        at_ms = series->at_ms[count - 1];
    }
    if (!extend(&series->at_ms, count, at_ms) || !extend(&series->low, count, message_uint(value)) ||
        !extend(&series->high, count, message_uint(value))) {
        return false;
    }
    set_count(series, count + 1);
    series_thin(series, most_points);
    return true;
}

struct point series_last(const Oomen__Series *series)
{
    return series_count(series) > 0 ? series_point(series, series->n_at_ms - 1) : (struct point){NAN, NAN};
}

size_t series_index(const Oomen__Series *series, double at_s)
{
    size_t from = 0;
    for (size_t to = series_count(series); from < to;) {
        const size_t middle = (from + to) / 2;
        if (series_point(series, middle).at_s < at_s) {
            from = middle + 1;
        } else {
            to = middle;
        }
    }
    return from;
}

struct point series_high(const Oomen__Series *series, size_t index)
{
    const bool is_merged = series->high[index] > series->low[index] && index + 1 < series->n_at_ms;
    return (struct point){series_point(series, is_merged ? index + 1 : index).at_s, (double)series->high[index]};
}

struct point series_highest(const Oomen__Series *series, double from_s, double to_s)
{
    if (series_count(series) == 0) {
        return series_last(series);
    }
    size_t index = series_index(series, from_s);
    index -= index > 0;
    struct point highest = series_high(series, index);
    while (++index < series->n_at_ms && series_point(series, index).at_s <= to_s) {
        if ((double)series->high[index] >= highest.value) {
            highest = series_high(series, index);
        }
    }
    return highest;
}

double series_lowest_since(const Oomen__Series *series, double from_s)
{
    double lowest = NAN;
    for (size_t i = series_index(series, from_s); i < series_count(series); i++) {
        lowest = fmin(lowest, (double)series->low[i]);
    }
    return lowest;
}

double history_weight(const Oomen__History *history)
{
    return fmax(series_last(history->size).value, history->past_peak);
}
