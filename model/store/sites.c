#include "model/store/sites.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

enum { MOST_HELD_BYTES = 16 * 1024 * 1024 };

struct text_entry {
    uint32_t id;
    UT_hash_handle hh;
    char text[];
};

struct site_entry {
    struct model_site site; /* first, so that a site leads back to its entry */
    UT_hash_handle hh;
    const char *frames[]; /* followed by the label's characters */
};

void sites_clear(struct sites *sites)
{
    struct site_entry *entry = sites->entries;
    HASH_CLEAR(hh, sites->entries);
    while (entry) {
        struct site_entry *next = entry->hh.next;
        free(entry);
        entry = next;
    }
    struct text_entry *text = sites->texts;
    HASH_CLEAR(hh, sites->texts);
    while (text) {
        struct text_entry *next = text->hh.next;
        free(text);
        text = next;
    }
    sites->held_bytes = 0;
}

static void *allocate(struct sites *sites, size_t size_bytes)
{
    if (size_bytes > MOST_HELD_BYTES - sites->held_bytes) {
        return NULL;
    }
    sites->held_bytes += size_bytes;
    return calloc(1, size_bytes);
}

static const char *find_text(const struct sites *sites, uint32_t id)
{
    struct text_entry *entry = NULL;
    HASH_FIND(hh, sites->texts, &id, sizeof id, entry);
    return entry ? entry->text : NULL;
}

static struct site_entry *find_site(const struct sites *sites, uint32_t id)
{
    struct site_entry *entry = NULL;
    HASH_FIND(hh, sites->entries, &id, sizeof id, entry);
    return entry;
}

/* Ids are stable, so a second definition says nothing new. Sites point into the first. */
static bool define_text(struct sites *sites, uint32_t id, const char *text)
{
    if (find_text(sites, id)) {
        return true;
    }
    const size_t size_bytes = strlen(text) + 1;
    struct text_entry *entry = allocate(sites, sizeof *entry + size_bytes);
    if (!entry) {
        return false;
    }
    entry->id = id;
    memcpy(entry->text, text, size_bytes);
    HASH_ADD(hh, sites->texts, id, sizeof id, entry);
    if (!entry->hh.tbl) {
        free(entry);
        return false;
    }
    return true;
}

static bool define_site(struct sites *sites, const Oomen__Site *site)
{
    if (find_site(sites, site->id)) {
        return true;
    }
    const size_t label_bytes = site->label ? strlen(site->label) + 1 : 0;
    struct site_entry *entry = allocate(sites, sizeof *entry + site->n_frame_texts * sizeof(char *) + label_bytes);
    if (!entry) {
        return false;
    }
    entry->site = (struct model_site){
        .id = site->id,
        .area = site->area,
        .class_name = site->has_class_text ? find_text(sites, site->class_text) : NULL,
        .label = site->label ? memcpy(entry->frames + site->n_frame_texts, site->label, label_bytes) : NULL,
        .frames = entry->frames,
        .frame_count = site->n_frame_texts,
    };
    for (size_t i = 0; i < site->n_frame_texts; i++) {
        const char *frame = find_text(sites, site->frame_texts[i]);
        entry->frames[i] = frame ? frame : "unknown";
    }
    HASH_ADD(hh, sites->entries, site.id, sizeof site->id, entry);
    if (!entry->hh.tbl) {
        free(entry);
        return false;
    }
    return true;
}

bool sites_define(struct sites *sites, const Oomen__Names *names)
{
    bool is_whole = names->n_text_ids == names->n_texts;
    for (size_t i = 0; i < names->n_text_ids && i < names->n_texts; i++) {
        is_whole &= define_text(sites, names->text_ids[i], names->texts[i]);
    }
    for (size_t i = 0; i < names->n_sites; i++) {
        is_whole &= define_site(sites, names->sites[i]);
    }
    return is_whole;
}

bool sites_update(struct sites *sites, const Oomen__SiteTotals *totals)
{
    const size_t rows = totals->n_ids;
    if (totals->n_allocated_bytes != rows || totals->n_allocated_objects != rows || totals->n_live_bytes != rows ||
        totals->n_live_objects != rows || totals->n_kept_bytes != rows || totals->n_live_samples != rows ||
        totals->n_gcs_survived != rows) {
        return false;
    }
    bool is_whole = true;
    for (size_t row = 0; row < rows; row++) {
        struct site_entry *entry = find_site(sites, totals->ids[row]);
        if (!entry) {
            is_whole = false;
            continue;
        }
        entry->site.allocated_bytes = totals->allocated_bytes[row];
        entry->site.allocated_objects = totals->allocated_objects[row];
        entry->site.live_bytes = totals->live_bytes[row];
        entry->site.live_objects = totals->live_objects[row];
        entry->site.kept_bytes = totals->kept_bytes[row];
        entry->site.live_samples = totals->live_samples[row];
        entry->site.gcs_survived = totals->gcs_survived[row];
    }
    return is_whole;
}

const struct model_site *sites_find(const struct sites *sites, uint32_t id)
{
    return (const struct model_site *)find_site(sites, id);
}

const struct model_site *sites_next(const struct sites *sites, const struct model_site *previous)
{
    return previous ? ((const struct site_entry *)previous)->hh.next : (const void *)sites->entries;
}
