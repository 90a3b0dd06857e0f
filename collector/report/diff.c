#include "collector/report/diff.h"

#include "collector/json.h"
#include "collector/report/printer.h"
#include "model/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum side { BEFORE, AFTER, SIDES };
enum { SHOWN_CHANGES = 10 };

/* A site or a holder, with strings borrowed from a model. */
struct change {
    uint64_t key;
    Oomen__Area area;
    const char *class_name;
    char *const *names;
    size_t name_count;
    double bytes[SIDES];
};

struct changes {
    struct change *rows;
    size_t count;
    size_t room;
};

static double growth_of(const struct change *change)
{
    return change->bytes[AFTER] - change->bytes[BEFORE];
}

static bool add(struct changes *changes, struct change change)
{
    change.key = XXH64(change.class_name ? change.class_name : "", change.class_name ? strlen(change.class_name) : 0,
                       change.area);
    for (size_t i = 0; i < change.name_count; i++) {
        const char *line = strrchr(change.names[i], ':');
        change.key =
            XXH64(change.names[i], line ? (size_t)(line - change.names[i]) : strlen(change.names[i]), change.key);
    }
    if (changes->count == changes->room) {
        struct change *rows = reallocarray(changes->rows, 2 * changes->room + 1, sizeof *rows);
        if (!rows)
            return false;
        changes->rows = rows;
        changes->room = 2 * changes->room + 1;
    }
    changes->rows[changes->count++] = change;
    return true;
}

static bool add_model(struct changes *sites, struct changes *holders, const struct model *model, enum side side)
{
    bool is_whole = true;
    for (const struct model_site *site = NULL; (site = model_next_site(model, site));) {
        struct change change = {0, site->area, site->class_name, (char *const *)site->frames, site->frame_count};
        change.bytes[side] = (double)site->kept_bytes;
        is_whole &= add(sites, change);
    }
    const Oomen__Walk *walk = model_state(model)->walk;
    for (size_t i = 0; holders && walk && i < walk->n_holders; i++) {
        const Oomen__Holder *holder = walk->holders[i];
        struct change change = {0, OOMEN__AREA__AREA_HEAP, holder->class_name, holder->steps, holder->n_steps};
        change.bytes[side] = (double)holder->bytes;
        is_whole &= add(holders, change);
    }
    return is_whole;
}

/* Among equals, the one with the most bytes afterwards comes first and lends its line numbers. */
static int by_key(const void *left, const void *right)
{
    const struct change *one = left;
    const struct change *other = right;
    if (one->key != other->key)
        return one->key < other->key ? -1 : 1;
    return (one->bytes[AFTER] < other->bytes[AFTER]) - (one->bytes[AFTER] > other->bytes[AFTER]);
}

static int by_size_of_change(const void *left, const void *right)
{
    const double one = fabs(growth_of(left));
    const double other = fabs(growth_of(right));
    return one != other ? (one < other) - (one > other) : by_key(left, right);
}

/* Joins the two sides, puts the largest changes first, and drops what did not change. */
static void join(struct changes *changes)
{
    if (changes->count == 0)
        return;
    struct change *rows = changes->rows;
    qsort(rows, changes->count, sizeof *rows, by_key);
    size_t last = 0;
    for (size_t i = 1; i < changes->count; i++) {
        if (rows[i].key == rows[last].key) {
            rows[last].bytes[BEFORE] += rows[i].bytes[BEFORE];
            rows[last].bytes[AFTER] += rows[i].bytes[AFTER];
        } else {
            rows[++last] = rows[i];
        }
    }
    changes->count = last + 1;
    qsort(rows, changes->count, sizeof *rows, by_size_of_change);
    while (changes->count > 0 && growth_of(&rows[changes->count - 1]) == 0)
        changes->count--;
}

/* The owners of what grew between two walks, as a verdict would choose them had one run made both. */
static Oomen__Verdict *find_owners(const struct model *const models[SIDES])
{
    struct model *both = model_new();
    for (enum side side = BEFORE; both && side < SIDES; side++) {
        Oomen__Record record = OOMEN__RECORD__INIT;
        record.at_us = (uint64_t)(side + 1) * 1000000;
        record.body_case = OOMEN__RECORD__BODY_WALK;
        record.walk = model_state(models[side])->walk;
        model_apply(both, &record);
    }
    Oomen__Verdict *owners = both ? model_inspection(both) : NULL;
    model_free(both);
    return owners;
}

/* False unless the suspect is an owner that grew. */
static bool owner_change(const Oomen__Suspect *suspect, struct change *change)
{
    const Oomen__Series *sizes = suspect->history;
    if (!suspect->owner || !sizes || sizes->n_low != SIDES)
        return false;
    *change = (struct change){.area = OOMEN__AREA__AREA_HEAP,
                              .bytes = {(double)sizes->low[BEFORE], (double)sizes->low[AFTER]}};
    return growth_of(change) > 0;
}

struct comparison {
    const struct model *models[SIDES];
    Oomen__Verdict *owners; /* NULL without holders */
    struct changes sites;
    struct changes holders;
    bool has_holders; /* both sides have a walk */
};

static bool compare(struct comparison *comparison)
{
    comparison->has_holders =
        model_state(comparison->models[BEFORE])->walk && model_state(comparison->models[AFTER])->walk;
    bool is_whole = true;
    for (enum side side = BEFORE; side < SIDES; side++) {
        is_whole &= add_model(&comparison->sites, comparison->has_holders ? &comparison->holders : NULL,
                              comparison->models[side], side);
    }
    join(&comparison->sites);
    join(&comparison->holders);
    comparison->owners = comparison->has_holders ? find_owners(comparison->models) : NULL;
    return is_whole && (comparison->owners || !comparison->has_holders);
}

static void release(struct comparison *comparison)
{
    free(comparison->sites.rows);
    free(comparison->holders.rows);
    model_verdict_free(comparison->owners);
}

/* False when either side does not know it. */
static bool area_change(const struct comparison *comparison, Oomen__Area area, struct change *change)
{
    *change = (struct change){.area = area};
    for (enum side side = BEFORE; side < SIDES; side++) {
        const Oomen__Gauge *gauge = model_gauge(comparison->models[side], area);
        if (!gauge || !gauge->has_used)
            return false;
        change->bytes[side] = (double)gauge->used;
    }
    return true;
}

static void add_figures(struct text *text, const struct change *change, Oomen__Area unit)
{
    char growth[sizeof(struct phrase) + 1];
    snprintf(growth, sizeof growth, "%s%s", growth_of(change) > 0 ? "+" : "", text_cell(unit, growth_of(change)).text);
    text_add(text, "  %12s %12s %12s  ", growth, text_cell(unit, change->bytes[BEFORE]).text,
             text_cell(unit, change->bytes[AFTER]).text);
}

static void print_changes(const struct printer *printer, const struct changes *changes, bool are_holders)
{
    for (size_t i = 0; i < changes->count && i < SHOWN_CHANGES; i++) {
        const struct change *change = &changes->rows[i];
        char lead[PRINTER_LINE_BYTES];
        struct text text = text_in(lead, sizeof lead);
        add_figures(&text, change, OOMEN__AREA__AREA_HEAP);
        text_add(&text, "%s", change->class_name ? names_short_class(change->class_name) : "memory");
        if (change->area != OOMEN__AREA__AREA_HEAP)
            text_add(&text, " (%s)", text_area_name(change->area));
        text_add(&text, are_holders ? " in " : " at ");
        if (are_holders)
            printer_path(printer, lead, change->names, change->name_count, change->name_count);
        else
            printer_stack(printer, lead, change->names, change->name_count);
    }
    if (changes->count == 0)
        printer_line(printer, TONE_PLAIN, "  no change");
}

static void print_owners(const struct printer *printer, const Oomen__Verdict *owners)
{
    size_t shown = 0;
    for (size_t i = 0; owners && i < owners->n_suspects; i++) {
        struct change change;
        char figures[PRINTER_LINE_BYTES];
        struct text text = text_in(figures, sizeof figures);
        if (!owner_change(owners->suspects[i], &change))
            continue;
        if (shown++ == 0)
            printer_heading(printer, "Owners of what grew, at each side's last walk of the heap");
        add_figures(&text, &change, change.area);
        printer_line(printer, TONE_PLAIN, "%s%s", figures, names_short_field(owners->suspects[i]->owner->field).text);
    }
}

bool diff_text(FILE *out, const struct model *before, const struct model *after, bool has_colour)
{
    const struct printer printer = {out, has_colour};
    struct comparison comparison = {.models = {before, after}};
    const bool is_whole = compare(&comparison);
    printer_line(&printer, TONE_PLAIN, "  %12s %12s %12s", "change", "before", "after");
    printer_line(&printer, TONE_PLAIN, "  %12s %12s %12s  into the run", "",
                 text_duration((double)model_now_us(before) / 1e6).text,
                 text_duration((double)model_now_us(after) / 1e6).text);
    print_owners(&printer, comparison.owners);
    printer_heading(&printer, "Kept, by site");
    print_changes(&printer, &comparison.sites, false);
    printer_heading(&printer, "Kept, by holder, at each side's last walk of the heap");
    if (comparison.has_holders)
        print_changes(&printer, &comparison.holders, true);
    else
        printer_line(&printer, TONE_PLAIN, "  unknown: the heap had not been walked on both sides");
    printer_heading(&printer, "Used, by area, with uncollected garbage");
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        struct change change;
        char figures[PRINTER_LINE_BYTES];
        struct text text = text_in(figures, sizeof figures);
        if (area_change(&comparison, MODEL_FORECAST_AREAS[i], &change)) {
            add_figures(&text, &change, change.area);
            printer_line(&printer, TONE_PLAIN, "%s%s", figures, text_area_name(change.area));
        }
    }
    release(&comparison);
    return is_whole && !ferror(out);
}

/* Sums of counts, so they are whole. */
static json_t *whole_value(double amount)
{
    static const double MOST = 0x1p62;
    return json_integer(llround(fmin(fmax(amount, -MOST), MOST)));
}

static json_t *changes_value(const struct changes *changes, const char *names_key)
{
    json_t *pool = json_object();
    json_t *values = pool ? json_array() : NULL;
    for (size_t i = 0; values && i < changes->count; i++) {
        const struct change *change = &changes->rows[i];
        json_array_append_new(values, json_pack("{ss so so so so so}", "area", text_area_key(change->area), "class",
                                                json_name(change->class_name), names_key,
                                                json_pooled_names(pool, change->names, change->name_count),
                                                "before_bytes", whole_value(change->bytes[BEFORE]), "after_bytes",
                                                whole_value(change->bytes[AFTER]), "growth_bytes",
                                                whole_value(growth_of(change))));
    }
    json_decref(pool);
    return values;
}

static json_t *owners_value(const Oomen__Verdict *owners)
{
    json_t *values = owners ? json_array() : json_null();
    for (size_t i = 0; owners && i < owners->n_suspects; i++) {
        struct change change;
        if (owner_change(owners->suspects[i], &change))
            json_array_append_new(
                values, json_pack("{so so so so}", "field", json_name(owners->suspects[i]->owner->field),
                                  "before_bytes", whole_value(change.bytes[BEFORE]), "after_bytes",
                                  whole_value(change.bytes[AFTER]), "growth_bytes", whole_value(growth_of(&change))));
    }
    return values;
}

bool diff_json(FILE *out, const struct model *before, const struct model *after)
{
    struct comparison comparison = {.models = {before, after}};
    const bool is_whole = compare(&comparison);
    json_t *areas = json_object();
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        struct change change;
        if (area_change(&comparison, MODEL_FORECAST_AREAS[i], &change)) {
            json_object_set_new(areas, text_area_key(change.area),
                                json_pack("{so so}", "before", whole_value(change.bytes[BEFORE]), "after",
                                          whole_value(change.bytes[AFTER])));
        }
    }
    json_t *value =
        json_pack("{so so so so so so}", "before_at_s", json_seconds_if(true, model_now_us(before)), "after_at_s",
                  json_seconds_if(true, model_now_us(after)), "owners", owners_value(comparison.owners), "sites",
                  changes_value(&comparison.sites, "stack"), "holders",
                  comparison.has_holders ? changes_value(&comparison.holders, "holder") : json_null(), "areas", areas);
    release(&comparison);
    return json_print(out, value, true) && is_whole;
}
