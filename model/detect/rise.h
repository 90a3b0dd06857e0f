/* How far a history has risen in the course of a growth.
 *
 * A rise is counted from the most that was reached in the growth's earlier half. That leaves out what was loaded at the
 * start, and what comes and goes. */
#ifndef OOMEN_MODEL_DETECT_RISE_H
#define OOMEN_MODEL_DETECT_RISE_H

#include "model/store/series.h"

/* The time from which a rise is counted. */
struct baseline {
    double from_s, to_s;
};

static inline struct baseline baseline_of(const Oomen__Growth *growth)
{
    return (struct baseline){growth->began_s, (growth->began_s + growth->seen_s) / 2};
}

/* With no growth to go by: the last time that the series was well below its end, or else its end. */
struct baseline baseline_before_last_rise(const Oomen__Series *series);

struct rise {
    double amount; /* 0 when it has not risen, or the series is NULL or has one point */
    double per_s;  /* NAN when that cannot be told */
};

struct rise rise_of(const Oomen__Series *series, struct baseline baseline);

#endif
