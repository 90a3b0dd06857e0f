#include "collector/live/panels.h"

#include "collector/ranking.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    MAP_MAX_ROWS = 6,
    AGE_BAR_COLUMNS = 40,
    AGE_COUNT = 16,
    CLASSES_SHOWN = 5,
};

/* By RegionKind, and last for a kind from a later release. */
static const struct region_look {
    const char *key;
    char full;
    char part; /* under half full */
    enum style style;
} LOOKS[] = {
    {"uncommitted", '_', '_', STYLE_DIM},
    {"free", '.', '.', STYLE_DIM},
    {"eden", 'E', 'e', STYLE_GREEN},
    {"survivor", 'S', 's', STYLE_CYAN},
    {"old", 'O', 'o', STYLE_BLUE},
    {"humongous", 'H', 'h', STYLE_MAGENTA},
    {"archive", 'A', 'a', STYLE_PLAIN},
    {"regular", 'R', 'r', STYLE_BLUE},
    {"collection_set", 'C', 'c', STYLE_YELLOW},
    {"trash", 'T', 't', STYLE_DIM},
    {"unknown", '?', '?', STYLE_PLAIN},
};

enum { KIND_COUNT = sizeof LOOKS / sizeof LOOKS[0] };

static size_t kind_index(uint32_t kind)
{
    return kind < KIND_COUNT ? kind : KIND_COUNT - 1;
}

const char *panels_region_key(uint32_t kind)
{
    return LOOKS[kind_index(kind)].key;
}

struct region_totals {
    uint64_t all;
    uint64_t by_kind[KIND_COUNT];
    uint64_t longest_free;
    uint64_t humongous_waste_bytes;
};

static struct region_totals total_regions(const Oomen__Regions *regions, uint64_t region_bytes)
{
    struct region_totals totals = {0};
    uint64_t free_run = 0;
    for (size_t i = 0; i < regions->n_kinds; i++) {
        const uint32_t kind = regions->kinds[i];
        const uint64_t length = regions->run_lengths[i];
        totals.all += length;
        totals.by_kind[kind_index(kind)] += length;
        free_run = kind <= OOMEN__REGION_KIND__REGION_FREE ? free_run + length : 0;
        if (free_run > totals.longest_free)
            totals.longest_free = free_run;
        if (kind == OOMEN__REGION_KIND__REGION_HUMONGOUS && regions->used_bytes[i] < region_bytes)
            totals.humongous_waste_bytes += length * (region_bytes - regions->used_bytes[i]);
    }
    return totals;
}

/* Where a mark stands for several regions, it shows the first of them. */
static void draw_map(struct canvas *canvas, const Oomen__Regions *regions, uint64_t region_bytes, uint64_t step,
                     int width)
{
    uint64_t run_end = 0;
    uint64_t next = 0;
    int column = 0;
    for (size_t i = 0; i < regions->n_kinds; i++) {
        const struct region_look *look = &LOOKS[kind_index(regions->kinds[i])];
        for (run_end += regions->run_lengths[i]; next < run_end; next += step) {
            canvas_repeat(canvas, look->style, regions->used_bytes[i] < region_bytes / 2 ? look->part : look->full, 1);
            column = (column + 1) % width;
            if (column == 0)
                canvas_end_line(canvas);
        }
    }
    if (column > 0)
        canvas_end_line(canvas);
}

static void draw_regions(struct canvas *canvas, const Oomen__Regions *regions, const Oomen__Jvm *jvm)
{
    canvas_heading(canvas, "Regions");
    if (!regions || !jvm->has_region_bytes) {
        const bool has_spaces =
            jvm->collector && (!strcmp(jvm->collector, "Serial") || !strcmp(jvm->collector, "Parallel"));
        canvas_add(canvas, STYLE_DIM, has_spaces ? "  none: each space is filled by a bump pointer" : "  unknown");
        canvas_end_line(canvas);
        return;
    }
    const struct region_totals totals = total_regions(regions, jvm->region_bytes);
    const int width = canvas->columns > 1 ? canvas->columns - 1 : 1;
    const uint64_t step = totals.all / ((uint64_t)width * MAP_MAX_ROWS) + 1;
    canvas_add(canvas, STYLE_PLAIN, "  %" PRIu64 " of %s, longest free run %" PRIu64 ", humongous waste %s", totals.all,
               text_size((double)jvm->region_bytes).text, totals.longest_free,
               text_size((double)totals.humongous_waste_bytes).text);
    canvas_end_line(canvas);
    draw_map(canvas, regions, jvm->region_bytes, step, width);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        if (totals.by_kind[kind] > 0)
            canvas_add(canvas, LOOKS[kind].style, "%c %s %" PRIu64 "  ", LOOKS[kind].full, LOOKS[kind].key,
                       totals.by_kind[kind]);
    canvas_end_line(canvas);
    canvas_add(canvas, STYLE_DIM, "(lower case: under half full");
    if (step > 1)
        canvas_add(canvas, STYLE_DIM, "; 1 in %" PRIu64 " shown", step);
    canvas_add(canvas, STYLE_DIM, ")");
    canvas_end_line(canvas);
}

static void draw_ages(struct canvas *canvas, const Oomen__Ages *ages)
{
    canvas_heading(canvas, "Ages");
    if (ages && ages->has_tenuring_threshold)
        canvas_add(canvas, STYLE_PLAIN, "  tenuring threshold %" PRIu32, ages->tenuring_threshold);
    if (ages && ages->has_tenuring_threshold && ages->has_max_tenuring_threshold)
        canvas_add(canvas, STYLE_PLAIN, " of %" PRIu32 "%s", ages->max_tenuring_threshold,
                   ages->tenuring_threshold < ages->max_tenuring_threshold ? ": promoting early" : "");
    const size_t count = !ages ? 0 : ages->n_bytes < AGE_COUNT ? ages->n_bytes : AGE_COUNT;
    double most = 0;
    for (size_t age = 0; age < count; age++)
        most = fmax(most, (double)ages->bytes[age]);
    if (most == 0)
        canvas_add(canvas, STYLE_DIM, count == 0 ? "  surviving bytes unknown" : "  no survivors");
    canvas_end_line(canvas);
    for (size_t age = 0; age < count; age++) {
        if (ages->bytes[age] == 0)
            continue;
        canvas_add(canvas, STYLE_PLAIN, "%4zu %8s ", age, text_size((double)ages->bytes[age]).text);
        canvas_repeat(canvas, STYLE_CYAN, '#', (int)ceil(AGE_BAR_COLUMNS * (double)ages->bytes[age] / most));
        canvas_end_line(canvas);
    }
}

static void draw_objects(struct canvas *canvas, const Oomen__Headers *headers, const Oomen__Jvm *jvm)
{
    canvas_heading(canvas, "Objects");
    if (jvm->has_header_bytes)
        canvas_add(canvas, STYLE_PLAIN, "  %" PRIu32 "-byte %sheaders", jvm->header_bytes,
                   jvm->compact_headers ? "compact " : "");
    if (jvm->has_object_alignment_bytes)
        canvas_add(canvas, STYLE_PLAIN, "  aligned to %" PRIu32, jvm->object_alignment_bytes);
    canvas_end_line(canvas);
    if (jvm->has_compressed_oops)
        canvas_add(canvas, STYLE_PLAIN, "  %s oops", jvm->compressed_oops ? "compressed" : "full");
    if (jvm->compressed_oops && jvm->has_oop_shift)
        canvas_add(canvas, STYLE_PLAIN, " (shift %" PRIu32 ")", jvm->oop_shift);
    if (jvm->has_compressed_class_pointers)
        canvas_add(canvas, STYLE_PLAIN, "  %s class pointers", jvm->compressed_class_pointers ? "compressed" : "full");
    if (jvm->has_compressed_oops || jvm->has_compressed_class_pointers)
        canvas_end_line(canvas);
    if (!headers)
        canvas_add(canvas, STYLE_DIM, "  mark words unknown");
    else
        canvas_add(canvas, STYLE_PLAIN,
                   "  of %" PRIu32 " sampled: %" PRIu32 " hashed, %" PRIu32 " locked, %" PRIu32 " inflated",
                   headers->sampled, headers->hashed, headers->locked, headers->inflated);
    canvas_end_line(canvas);
    if (!headers || !headers->has_in_old)
        return;
    canvas_add(canvas, STYLE_PLAIN, "  %" PRIu32 " in eden, %" PRIu32 " in survivor, %" PRIu32 " in old",
               headers->in_eden, headers->in_survivor, headers->in_old);
    canvas_end_line(canvas);
}

static void draw_classes(struct canvas *canvas, const Oomen__Census *census)
{
    if (!census || census->n_classes == 0)
        return;
    canvas_heading(canvas, "Largest classes");
    canvas_add(canvas, STYLE_PLAIN, "  of %s, headers take %s and padding %s",
               panels_size(census->has_total_bytes, census->total_bytes).text,
               panels_size(census->has_header_bytes, census->header_bytes).text,
               panels_size(census->has_padding_bytes, census->padding_bytes).text);
    canvas_end_line(canvas);
    for (size_t i = 0; i < census->n_classes && i < CLASSES_SHOWN; i++) {
        const Oomen__ClassTotal *total = census->classes[i];
        canvas_add(canvas, STYLE_PLAIN, "%10s  %s", panels_size(total->has_bytes, total->bytes).text, total->name);
        canvas_end_line(canvas);
    }
}

void panels_draw_heap(struct canvas *canvas, const struct model *model)
{
    const Oomen__Checkpoint *state = model_state(model);
    const Oomen__Jvm unknown = OOMEN__JVM__INIT;
    const Oomen__Jvm *jvm = state->jvm ? state->jvm : &unknown;
    draw_regions(canvas, state->regions, jvm);
    draw_ages(canvas, state->ages);
    draw_objects(canvas, state->headers, jvm);
    draw_classes(canvas, ranking_classes(state));
}
