/* The sites that the recorder knows, their names, and the routes that lead to them. Recorder thread only.
 *
 * A site is a class and a stack of texts, so it is the same site however its code was compiled or reloaded. The tables
 * are bounded. When one is full, catalog_prune forgets the routes and the sites that hold no sample; a site that comes
 * back starts again from nothing, under a new id. */
#ifndef OOMEN_AGENT_RECORDER_SITE_TABLE_H
#define OOMEN_AGENT_RECORDER_SITE_TABLE_H

#include "agent/shared/inbox.h"

enum { STACK_FRAMES_MAX = 256, CATALOG_SITES_MAX = 1 << 15 };

struct site_text {
    uint32_t id;
    uint32_t defined_in; /* the segment that last defined it */
    uint16_t index;      /* for catalog_text */
    bool is_used;
    char chars[];
};

struct site_figures {
    float live_bytes, live_objects, kept_bytes;
    uint32_t live_samples, gcs_survived;
};

struct site {
    uint32_t id;
    Oomen__Area area;
    double allocated_bytes, allocated_objects;
    char *label;

    /* The tracker's. */
    struct site_figures now;
    uint32_t tracked;  /* samples that point here */
    bool has_survivor; /* one of them has come through a collection or a walk */
    bool was_counted;  /* a walk has corrected their weights */
    uint32_t most_gcs;
    float tried_bytes, survived_bytes; /* lately, at their first collection */

    /* The ledger's. */
    struct site_figures written;
    double written_allocated_bytes;
    uint32_t unwritten_samples, written_at_s, defined_in;

    uint16_t class_text, frame_count;
    uint16_t frames[];
};

void catalog_add_frame(const struct frame_message *message, size_t size_bytes);
void catalog_add_route(const struct route_message *message);

/* NULL if the route was lost; its next sample then brings it again. */
struct site *catalog_site_of(uint64_t route);

struct site_text *catalog_text(uint16_t index);

/* Borrowed until the catalog next changes. */
struct site *const *catalog_sites(size_t *count);

bool catalog_is_crowded(void);

/* Call inbox_forget_all and drain the inbox first. */
void catalog_prune(void);

#endif
