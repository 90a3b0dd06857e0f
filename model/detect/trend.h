/* Finds steady growth in a series, at whatever time scale it has.
 *
 * A window that ends at the last point is cut into quarters, and each gives its lowest point. Spikes, sawteeth and
 * daily cycles leave those troughs alone; a leak lifts each above the one before. The longest window whose troughs rise
 * steadily, and go on rising to the last point, is the growth. A step or a cache that has filled fails in some quarter.
 */
#ifndef OOMEN_MODEL_DETECT_TREND_H
#define OOMEN_MODEL_DETECT_TREND_H

#include "model/store/series.h"

/* False when the series has not grown steadily by at least least_growth. */
bool trend_find(const Oomen__Series *series, double least_growth, Oomen__Growth *growth);

/* True when the series was about as high at any time before this growth began, and came down again. */
bool trend_is_repeat(const Oomen__Series *series, const Oomen__Growth *growth);

static inline double trend_length_s(const Oomen__Growth *growth)
{
    return growth->seen_s - growth->began_s;
}

/* Where the top of its swings would be by now. */
static inline double trend_projected_peak(const Oomen__Growth *growth, double now_s)
{
    return growth->peak + growth->per_s * (now_s - growth->seen_s);
}

#endif
