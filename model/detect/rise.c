#include "model/detect/rise.h"

#include "model/store/thresholds.h"

#include <math.h>

struct baseline baseline_before_last_rise(const Oomen__Series *series)
{
    const struct point last = series_last(series);
    double at_s = last.at_s;
    for (size_t i = series_count(series); i-- > 0 && at_s == last.at_s;) {
        const struct point point = series_point(series, i);
        at_s = point.value <= (1 - 2 * SUSPECT_SHARE) * last.value ? point.at_s : at_s;
    }
    return (struct baseline){at_s + 1e-4, at_s + 1e-4};
}

struct rise rise_of(const Oomen__Series *series, struct baseline baseline)
{
    if (series_count(series) < 2) {
        return (struct rise){0, NAN};
    }
    const struct point last = series_last(series);
    const struct point before = series_highest(series, baseline.from_s, baseline.to_s);
    const double amount = fmax(last.value - before.value, 0);
    return (struct rise){amount, last.at_s > before.at_s ? amount / (last.at_s - before.at_s) : NAN};
}
