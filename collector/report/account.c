#include "collector/report/account.h"

#include "collector/json.h"
#include "proto/native_kinds.h"

#include <math.h>

enum { MOST_ENTRIES = 13 };

struct entry {
    const char *key, *title, *name;
    double bytes;
    const char *remark;
};

struct account {
    size_t count;
    struct entry entries[MOST_ENTRIES];
    double total_bytes, left_bytes;
    const Oomen__Account *facts;
};

static const struct {
    const char *key, *words;
} LIMITS[] = {
    {"unknown", "an unknown limit"},
    [OOMEN__LIMIT_KIND__LIMIT_OPTION] = {"option", "the limit= option"},
    [OOMEN__LIMIT_KIND__LIMIT_CGROUP] = {"cgroup", "the cgroup's limit"},
    [OOMEN__LIMIT_KIND__LIMIT_CGROUP_HIGH] = {"cgroup_high", "the cgroup's memory.high"},
    [OOMEN__LIMIT_KIND__LIMIT_MACHINE] = {"machine", "what the machine can give"},
};

static size_t limit_index(const Oomen__Account *facts)
{
    return (size_t)facts->limit_kind < sizeof LIMITS / sizeof *LIMITS ? facts->limit_kind : 0;
}

static double used_in(const struct model *model, Oomen__Area area)
{
    const Oomen__Gauge *gauge = model_gauge(model, area);
    return gauge && gauge->has_used ? (double)gauge->used : 0;
}

/* An area need not be all resident, so none gets more than is left. */
static void enter(struct account *account, struct entry entry)
{
    entry.bytes = fmin(entry.bytes, account->left_bytes);
    account->left_bytes -= entry.bytes;
    account->total_bytes += entry.bytes;
    account->entries[account->count++] = entry;
}

/* The allocator's own figures are exact, and the samples tell the JVM's blocks and the mappings from the rest. */
static void enter_native(struct account *account, const struct model *model)
{
    double jvm_bytes = 0;
    double mapping_bytes = 0;
    for (const struct model_site *site = NULL; (site = model_next_site(model, site));) {
        const enum native_kind kind =
            site->area == OOMEN__AREA__AREA_NATIVE ? native_kind_of(site->class_name) : NATIVE_BLOCK;
        jvm_bytes += native_kind_is_jvms(kind) ? (double)site->kept_bytes : 0;
        mapping_bytes += kind == NATIVE_MAPPING ? (double)site->kept_bytes : 0;
    }
    const Oomen__Account *facts = account->facts;
    const double in_use_bytes = fmax((double)facts->malloc_used_bytes - used_in(model, OOMEN__AREA__AREA_DIRECT), 0);
    if (facts->has_malloc_used_bytes)
        jvm_bytes = fmin(jvm_bytes, in_use_bytes);
    if (jvm_bytes > 0)
        enter(account, (struct entry){"jvm_malloc", "the JVM's C heap", NULL, jvm_bytes, "since sampling began"});
    if (facts->has_malloc_used_bytes)
        enter(account, (struct entry){"malloc_used", "malloc, in use", NULL, in_use_bytes - jvm_bytes});
    if (mapping_bytes > 0)
        enter(account, (struct entry){"mappings", "writable mappings", NULL, mapping_bytes});
    if (facts->has_malloc_kept_bytes)
        enter(account, (struct entry){"malloc_kept", "freed, kept by malloc", NULL, (double)facts->malloc_kept_bytes});
    enter(account, (struct entry){"other_native", "other native memory", NULL, INFINITY});
}

static bool draw_up(const struct model *model, struct account *account)
{
    const Oomen__Snapshot *snapshot = model_state(model)->snapshot;
    if (!snapshot || !snapshot->account || !snapshot->has_heap_resident_bytes)
        return false;
    const Oomen__Account *facts = snapshot->account;
    *account = (struct account){.left_bytes = used_in(model, OOMEN__AREA__AREA_PROCESS), .facts = facts};
    enter(account, (struct entry){"heap", "heap, touched", NULL, (double)snapshot->heap_resident_bytes});
    enter(account, (struct entry){"metaspace", "metaspace", NULL, used_in(model, OOMEN__AREA__AREA_METASPACE)});
    enter(account, (struct entry){"code_cache", "compiled code", NULL, used_in(model, OOMEN__AREA__AREA_CODE_CACHE)});
    enter(account, (struct entry){"stacks", "thread stacks", NULL, used_in(model, OOMEN__AREA__AREA_STACKS)});
    enter(account, (struct entry){"direct", "direct buffers", NULL, used_in(model, OOMEN__AREA__AREA_DIRECT)});
    enter_native(account, model);
    if (model_gauge(model, OOMEN__AREA__AREA_CONTAINER)) {
        account->left_bytes = used_in(model, OOMEN__AREA__AREA_CONTAINER);
        enter(account, (struct entry){"tmpfs", "tmpfs files", facts->tmpfs_mount, (double)facts->tmpfs_bytes});
        enter(account,
              (struct entry){"other_processes", "other processes", facts->program, (double)facts->other_process_bytes});
        enter(account, (struct entry){"kernel", "the kernel's own", NULL, INFINITY});
    }
    return true;
}

static void print_row(const struct printer *printer, const char *title, double bytes, const char *remark,
                      const char *name)
{
    if (bytes > 0)
        printer_line(printer, TONE_PLAIN, "  %-21s %8s%s%s%s", title, text_size(bytes).text, remark ? "  " : "",
                     remark ? remark : "", name ? name : "");
}

void account_print(const struct printer *printer, const struct model *model)
{
    struct account account;
    if (!draw_up(model, &account))
        return;
    const Oomen__Account *facts = account.facts;
    printer_heading(printer, "The process's memory");
    for (const struct entry *entry = account.entries; entry < account.entries + account.count; entry++)
        print_row(printer, entry->title, entry->bytes, entry->name ? "mostly " : entry->remark, entry->name);
    char limit[PRINTER_LINE_BYTES];
    (void)snprintf(limit, sizeof limit, "of %s, %s",
                   text_limit((double)facts->limit_bytes + (double)facts->swap_limit_bytes, facts).text,
                   LIMITS[limit_index(facts)].words);
    print_row(printer, "in all", account.total_bytes, facts->has_limit_bytes ? limit : NULL, NULL);
    print_row(printer, "of that, in swap", (double)facts->swapped_bytes, NULL, NULL);
    print_row(printer, "page cache, besides", (double)facts->page_cache_bytes,
              "which the kernel takes back before it kills", NULL);
}

json_t *account_value(const struct model *model)
{
    struct account account;
    if (!draw_up(model, &account))
        return json_null();
    json_t *parts = json_object();
    for (size_t i = 0; i < account.count; i++)
        json_object_set_new(parts, account.entries[i].key, json_count((uint64_t)account.entries[i].bytes));
    const Oomen__Account *facts = account.facts;
    return json_pack("{so so so so so so ss? so so}", "parts", parts, "total_bytes",
                     json_count((uint64_t)account.total_bytes), "swapped_bytes", JSON_KNOWN(facts, swapped_bytes),
                     "page_cache_bytes", JSON_KNOWN(facts, page_cache_bytes), "limit_bytes",
                     JSON_KNOWN(facts, limit_bytes), "swap_limit_bytes", JSON_KNOWN(facts, swap_limit_bytes),
                     "limit_kind", facts->has_limit_kind ? LIMITS[limit_index(facts)].key : NULL, "tmpfs_mount",
                     json_name(facts->tmpfs_mount), "program", json_name(facts->program));
}
