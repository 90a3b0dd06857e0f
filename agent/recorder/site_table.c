#include "agent/recorder/site_table.h"

#include "agent/os/elf_symbols.h"
#include "agent/os/numbers.h"
#include "agent/recorder/keymap.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    TEXTS_MAX = UINT16_MAX,
    SPARE_SITES = 3072, /* that hold no sample, before they are pruned */
    SPARE_TEXTS = 8192,
    STACKS_MAX = 12000,
    FRAMES_MAX = 12000,
};

struct frame {
    uint16_t count;
    uint16_t texts[];
};

static struct {
    struct keymap stacks, frames, sites_by_content, texts_by_content;
    size_t site_count, sites_after_prune, texts_after_prune;
    uint32_t last_site_id, last_text_id;
    uint32_t free_text_hint;
} table;

static struct site *sites[SITES_MAX];
static struct site_text *texts[TEXTS_MAX + 1]; /* 0 is no text */

struct site_text *site_table_text(uint16_t index)
{
    return texts[index];
}

struct site *const *site_table_sites(size_t *count)
{
    *count = table.site_count;
    return sites;
}

/* 0 when the table or the memory is exhausted. */
static uint16_t intern(const char *chars)
{
    const size_t length = strlen(chars);
    const uint64_t key = XXH3_64bits(chars, length) | 1U;
    struct site_text *text = keymap_get(&table.texts_by_content, key);
    if (text)
        return text->index;
    do
        table.free_text_hint++;
    while (table.free_text_hint <= TEXTS_MAX && texts[table.free_text_hint]);
    text = table.free_text_hint <= TEXTS_MAX ? calloc(1, sizeof *text + length + 1) : NULL;
    if (!text || !keymap_put(&table.texts_by_content, key, text)) {
        free(text);
        return 0;
    }
    text->id = ++table.last_text_id;
    text->index = (uint16_t)table.free_text_hint;
    memcpy(text->chars, chars, length);
    texts[text->index] = text;
    return text->index;
}

void site_table_add_frame(const struct frame_message *message, size_t size_bytes)
{
    if (keymap_get(&table.frames, message->key))
        return;
    uint16_t found[STACK_FRAMES_MAX];
    uint16_t count = 0;
    if (message->native_address) {
        struct name name;
        elf_symbols_name_function(message->native_address, name_clear(&name));
        found[count++] = intern(name.text);
    }
    const char *end = (const char *)message + size_bytes;
    for (const char *chars = message->texts; chars < end && count < STACK_FRAMES_MAX; chars += strlen(chars) + 1)
        found[count++] = intern(chars);
    struct frame *frame = malloc(sizeof *frame + count * sizeof *found);
    if (!frame || !keymap_put(&table.frames, message->key, frame)) {
        free(frame);
        return;
    }
    frame->count = count;
    memcpy(frame->texts, found, count * sizeof *found);
}

static struct site *find_site(Oomen__Area area, uint16_t class_text, const uint16_t *frames, size_t frame_count)
{
    const uint64_t key =
        hash_pair(XXH3_64bits(frames, frame_count * sizeof *frames), (uint64_t)area << 16U | class_text) | 1U;
    struct site *site = keymap_get(&table.sites_by_content, key);
    if (site)
        return site;
    site = table.site_count < SITES_MAX ? calloc(1, sizeof *site + frame_count * sizeof *frames) : NULL;
    if (!site || !keymap_put(&table.sites_by_content, key, site)) {
        free(site);
        return NULL;
    }
    site->id = ++table.last_site_id;
    site->area = area;
    site->class_text = class_text;
    site->frame_count = (uint16_t)frame_count;
    memcpy(site->frames, frames, frame_count * sizeof *frames);
    sites[table.site_count++] = site;
    return site;
}

void site_table_add_stack(const struct stack_message *message)
{
    if (keymap_get(&table.stacks, message->key))
        return;
    uint16_t frames[STACK_FRAMES_MAX];
    size_t count = 0;
    bool is_whole = true;
    for (uint32_t i = 0; i < message->frame_count; i++) {
        const struct frame *frame = keymap_get(&table.frames, message->frame_keys[i]);
        if (!frame) {
            inbox_forget(message->frame_keys[i]);
            is_whole = false;
        }
        for (uint16_t j = 0; frame && j < frame->count && count < STACK_FRAMES_MAX; j++)
            if (frame->texts[j])
                frames[count++] = frame->texts[j];
    }
    const char *class_name = (const char *)(message->frame_keys + message->frame_count);
    struct site *site = is_whole ? find_site(message->area, *class_name ? intern(class_name) : 0, frames, count) : NULL;
    if (site)
        keymap_put(&table.stacks, message->key, site);
}

struct site *site_table_find(uint64_t stack_key)
{
    struct site *site = keymap_get(&table.stacks, stack_key);
    if (!site)
        inbox_forget(stack_key);
    return site;
}

bool site_table_is_crowded(void)
{
    return table.stacks.count > STACKS_MAX || table.frames.count > FRAMES_MAX ||
           table.site_count > table.sites_after_prune + SPARE_SITES ||
           table.texts_by_content.count > table.texts_after_prune + SPARE_TEXTS;
}

/* The trace's last word on a site must be that nothing of it is live. Among the rest, those that allocated most stay.
 */
static double least_kept_bytes;

static bool is_site_kept(const struct site *site)
{
    return site->tracked > 0 || site->written.live_samples > 0 || site->allocated_bytes > least_kept_bytes;
}

static bool keep_site(void *site)
{
    if (is_site_kept(site))
        return true;
    free(((struct site *)site)->label);
    free(site);
    return false;
}

static bool keep_text(void *value)
{
    struct site_text *text = value;
    if (text->is_used) {
        text->is_used = false;
        return true;
    }
    texts[text->index] = NULL;
    free(text);
    return false;
}

static bool drop_frame(void *frame)
{
    free(frame);
    return false;
}

void site_table_prune(void)
{
    enum { HEAVY_SITES_MAX = 1024 };
    keymap_keep(&table.stacks, NULL);
    keymap_keep(&table.frames, drop_frame);
    least_kept_bytes = 0;
    for (size_t i = 0; i < table.site_count; i++)
        least_kept_bytes += sites[i]->allocated_bytes / HEAVY_SITES_MAX;

    size_t kept = 0;
    for (size_t i = 0; i < table.site_count; i++) {
        struct site *site = sites[i];
        if (!is_site_kept(site))
            continue;
        sites[kept++] = site;
        if (site->class_text)
            texts[site->class_text]->is_used = true;
        for (uint16_t j = 0; j < site->frame_count; j++)
            texts[site->frames[j]]->is_used = true;
    }
    keymap_keep(&table.sites_by_content, keep_site);
    keymap_keep(&table.texts_by_content, keep_text);
    table.site_count = table.sites_after_prune = kept;
    table.texts_after_prune = table.texts_by_content.count;
    table.free_text_hint = 0;
}
