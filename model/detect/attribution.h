/* Shares a growth out among its owners, for the forecast and the verdict alike.
 *
 * The owner of a growth is the field at which one object fans out into ever more. From each root it goes down the
 * fields that grew, and stops where the growth of the entries accounts for that of the bytes, or where the growth
 * splits into many small parts. Without a walk, sites stand in, grouped by their first frame in the application. */
#ifndef OOMEN_MODEL_DETECT_ATTRIBUTION_H
#define OOMEN_MODEL_DETECT_ATTRIBUTION_H

#include "model/detect/rise.h"
#include "model/store/state.h"

enum { MOST_SHARES = 8 };

/* Sizes are in the unit of owner_size for an owner, and bytes for a site. */
struct share {
    const Oomen__Owner *owner;     /* of its largest path; NULL for a site */
    const struct model_site *site; /* the largest of its group; NULL for an owner */
    const Oomen__History *history; /* or NULL */
    uint32_t owner_index;
    double size, entries, instances, objects, samples;
    double weight;   /* its part of the growth, from 0 to 1 */
    bool multiplies; /* it grew by taking more entries */
};

struct attribution {
    size_t count;
    struct share shares[MOST_SHARES]; /* weightiest first */
    double explained;                 /* their weights together */
    bool is_by_size;                  /* nothing was seen to rise, so the weights are shares of what is there */
    struct baseline baseline;
};

/* `growth` may be NULL. Class space has the owners of metaspace. */
void attribution_of(const struct model *model, Oomen__Area area, const Oomen__Growth *growth,
                    struct attribution *attribution);

/* By sites, even if there is a walk. */
void attribution_by_sites(const struct model *model, Oomen__Area area, const Oomen__Growth *growth,
                          struct attribution *attribution);

/* True when the holder lies below the owner with that index. */
bool attribution_owns(const Oomen__Walk *walk, uint32_t owner_index, const Oomen__Holder *holder);

static inline Oomen__Area attribution_area(Oomen__Area area)
{
    return area == OOMEN__AREA__AREA_CLASS_SPACE ? OOMEN__AREA__AREA_METASPACE : area;
}

#endif
