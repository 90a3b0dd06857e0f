/* One area as the forecast and the pacing of walks both see it, at the latest record. */
#ifndef OOMEN_MODEL_DETECT_AREA_VIEW_H
#define OOMEN_MODEL_DETECT_AREA_VIEW_H

#include "model/store/series.h"
#include "model/store/state.h"

enum finding {
    FOUND_NOTHING,
    FOUND_UNMEASURED, /* occupied memory grows, and nothing says yet whether it is garbage */
    FOUND_HARMLESS,   /* it grows, but will level off in time */
    FOUND_GROWTH,
};

/* An area's track, with what its judgement needs. */
struct area_view {
    const Oomen__Track *track;
    double now_s;
    double limit;
    double nominal_limit; /* if the collector could use every byte */
    double scale;         /* what shares of growth are taken of */
    double least_growth;
    double large_growth; /* notable whatever the limit */
    struct point kept;
    struct point occupied;
    Oomen__Level open_level;
    bool is_gc_bound; /* warned of, and held back by the collector's struggle rather than levelled off */
};

struct area_view area_view_of(const struct model *model, const Oomen__Track *track);

/* News of a growth is good for a quarter of its length: the same span that each of its troughs stands for. Steps may
 * wait longer. */
bool area_view_is_fresh(const Oomen__Growth *growth, double at_s, double now_s);

/* Two measurements that are closer than this say little about a growth's pace. */
double area_view_second_look_s(const Oomen__Growth *growth);

/* Growth outlives its last sighting for a while, so that alerts do not flap, unless most of it has been freed. */
bool area_view_grows(const struct area_view *view);

/* True when the area is full, and the track's growth, which it must have, accounts for little of that. */
bool area_view_has_outrun(const struct area_view *view);

/* True when the growth is large enough to extrapolate to the limit. */
bool area_view_is_in_reach(const struct area_view *view, const Oomen__Growth *growth);

bool area_walks_are_cheap(const struct model *model);

/* The level at which that growth deserves a warning. */
double area_view_warning_level(const struct area_view *view, const Oomen__Growth *growth);

#endif
