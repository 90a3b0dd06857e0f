/* The sites that the recorder knows, their names, and the stacks that lead to them. Recorder thread only.
 *
 * A site is a class and a stack of texts, so it is the same site however its code was compiled or reloaded. The tables
 * are bounded. When one is full, site_table_prune forgets the stacks and the sites that hold no sample; a site that
 * comes back starts again from nothing, under a new id. */
#ifndef OOMEN_AGENT_RECORDER_SITE_TABLE_H
#define OOMEN_AGENT_RECORDER_SITE_TABLE_H

#include "agent/shared/inbox.h"

enum { SITES_MAX = 1 << 15 };

struct site_text {
    uint32_t id;
    uint32_t defined_in; /* the segment that last defined it */
    uint16_t index;      /* for site_table_text */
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

    /* Set by live_samples.c. */
    struct site_figures now;
    uint32_t tracked;  /* samples that point here */
    bool has_survivor; /* one of them has come through a collection or a walk */
    bool was_counted;  /* a walk has corrected their weights */
    uint32_t most_gcs;
    float tried_bytes, survived_bytes; /* lately, at their first collection */

    /* Set by site_writer.c. */
    struct site_figures written;
    double written_allocated_bytes;
    uint32_t unwritten_samples, written_at_s, defined_in;

    uint16_t class_text, frame_count;
    uint16_t frames[];
};

void site_table_add_frame(const struct frame_message *message, size_t size_bytes);
void site_table_add_stack(const struct stack_message *message);

/* NULL if the stack was lost; its next sample then brings it again. */
struct site *site_table_find(uint64_t stack_key);

struct site_text *site_table_text(uint16_t index);

/* Borrowed until the table next changes. */
struct site *const *site_table_sites(size_t *count);

bool site_table_is_crowded(void);

/* Call inbox_forget_all and drain the inbox first. */
void site_table_prune(void);

#endif
