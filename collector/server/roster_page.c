#include "collector/server/roster_page.h"

#include "collector/embed.h"
#include "collector/server/roster.h"
#include "model/model.h"

#include <event2/http.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <wchar.h>
#include <wctype.h>

/* clang-format off */
EMBED(ROSTER_HEAD,
      EMBED_FILE(PAGE_DIR "list/head.html")
      EMBED_TEXT("<style>") EMBED_FILE(PAGE_DIR "colours.css") EMBED_FILE(PAGE_DIR "list/list.css") EMBED_TEXT("</style>"));
EMBED(ROSTER_TAIL,
      EMBED_TEXT("<p><a href=metrics>Metrics</a> &middot; <a href=jvms.json>JSON</a>")
      EMBED_TEXT("<script>") EMBED_FILE(PAGE_DIR "list/list.js") EMBED_TEXT("</script></html>\\n"));
/* clang-format on */

enum {
    EARLIER_SHOWN = 20,
    REFUSAL_SHOWN_S = 600,
    FILTER_CHARACTERS = 200,
    TITLE_S = 3600, /* how long a run that ended badly counts in the title */
};

struct row {
    const struct listed_run *latest;
    const struct run *earlier[EARLIER_SHOWN];
    size_t earlier_count; /* also those that are not shown */
    const struct run *oldest;
    struct row_key {
        char service[sizeof((struct run_summary *)0)->service];
        uint64_t live_id; /* a connected JVM has a row to itself */
        enum run_state state;
        Oomen__Area area;
    } key;
    UT_hash_handle hh;
};

static void add_text(struct evbuffer *out, const char *markup, const char *untrusted)
{
    char *escaped = evhttp_htmlescape(untrusted);
    evbuffer_add_printf(out, "%s%s", markup, escaped ? escaped : "");
    free(escaped);
}

static void add_time(struct evbuffer *out, time_t moment)
{
    struct tm utc;
    char markup[96] = "";
    if (gmtime_r(&moment, &utc))
        strftime(markup, sizeof markup, "<time datetime=%FT%TZ>%F %T UTC</time>", &utc);
    evbuffer_add_printf(out, "%s", markup);
}

static time_t last_seen(const struct run *run)
{
    const struct run_summary *summary = &run->summary;
    return summary->start_epoch_ms ? (time_t)(summary->start_epoch_ms / 1000 + summary->duration_us / 1000000)
                                   : run->changed_at.tv_sec;
}

/* Under the locale that the caller has chosen. */
static void fold_case(const char *text, wchar_t *folded, size_t room)
{
    const size_t length = mbstowcs(folded, text_safe(text).text, room - 1);
    folded[length < room ? length : 0] = L'\0';
    for (; *folded; folded++)
        *folded = (wchar_t)towlower((wint_t)*folded);
}

static bool mentions(const char *text, const wchar_t *word)
{
    wchar_t folded[sizeof(struct safe_name)];
    fold_case(text, folded, sizeof folded / sizeof *folded);
    return wcsstr(folded, word) != NULL;
}

static bool has_word(const struct listed_run *entry, const wchar_t *word)
{
    const struct run *run = entry->run;
    char text[sizeof(struct safe_name)];
    snprintf(text, sizeof text, "%s %s %" PRIu32 " %016" PRIx64 " %s", run->summary.service, run->summary.host,
             run->summary.pid, run->id, run_state_key(entry->state));
    bool is_found = mentions(text, word) || (run->story.verdict && mentions(run->story.verdict, word));
    const char *key;
    const json_t *value;
    json_object_foreach (run->story.labels, key, value) {
        snprintf(text, sizeof text, "%s:%s", key, json_string_value(value));
        is_found = is_found || mentions(text, word);
    }
    return is_found;
}

static bool passes(const struct listed_run *entry, const char *filter)
{
    wchar_t words[FILTER_CHARACTERS + 1];
    fold_case(filter, words, FILTER_CHARACTERS + 1);
    wchar_t *rest;
    for (const wchar_t *word = wcstok(words, L" ", &rest); word; word = wcstok(NULL, L" ", &rest))
        if (!has_word(entry, word))
            return false;
    return true;
}

struct table {
    struct row *rows; /* in the order of the list */
    size_t ended_rows, left_out;
    size_t troubled, connected; /* whatever the filter */
};

static void place(struct table *table, const struct listed_run *entry)
{
    const struct run *run = entry->run;
    struct row_key key;
    memset(&key, 0, sizeof key);
    memcpy(key.service, run->summary.service, strlen(run->summary.service));
    key.live_id = run->model ? run->id | 1ULL << 63U : 0;
    key.state = entry->state;
    key.area = run->story.area;
    struct row *row = NULL;
    if (!run->model)
        HASH_FIND(hh, table->rows, &key, sizeof key, row);
    if (row) {
        if (row->earlier_count++ < EARLIER_SHOWN)
            row->earlier[row->earlier_count - 1] = run;
        row->oldest = run;
        return;
    }
    row = run->model || table->ended_rows++ < ROSTER_MAX_ENDED ? calloc(1, sizeof *row) : NULL;
    if (row) {
        row->latest = entry;
        memcpy(&row->key, &key, sizeof key);
        HASH_ADD(hh, table->rows, key, sizeof key, row);
    }
    if (!row || !row->hh.tbl) {
        table->left_out++;
        free(row);
    }
}

static struct table arrange(const struct listed_run *list, const char *filter)
{
    struct table table = {0};
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    for (; list->run; list++) {
        table.connected += list->run->model != NULL;
        table.troubled +=
            list->urgency == URGENCY_LIVE_TROUBLE ||
            (list->urgency == URGENCY_FRESH_TROUBLE && difftime(time(NULL), list->run->changed_at.tv_sec) < TITLE_S);
        if (!*filter || passes(list, filter))
            place(&table, list);
    }
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return table;
}

static void write_earlier(struct evbuffer *out, const struct row *row)
{
    /* The id must outlast the row's latest run, for the list to stay open in a crash loop. */
    evbuffer_add_printf(out, "<details id=g%x><summary id=s%x>%zu earlier %s like this, since ", row->hh.hashv,
                        row->hh.hashv, row->earlier_count, row->earlier_count == 1 ? "run" : "runs");
    add_time(out, last_seen(row->oldest));
    evbuffer_add_printf(out, "</summary>");
    for (size_t i = 0; i < row->earlier_count && i < EARLIER_SHOWN; i++) {
        const struct run *run = row->earlier[i];
        evbuffer_add_printf(out, "<div><a id=r%016" PRIx64 " href=jvm/%016" PRIx64 ">", run->id, run->id);
        add_time(out, last_seen(run));
        add_text(out, "</a> on ", run->summary.host);
        evbuffer_add_printf(out, ", after %s</div>", text_duration((double)run->summary.duration_us / 1e6).text);
    }
    if (row->earlier_count > EARLIER_SHOWN)
        evbuffer_add_printf(out, "<div>Filter by a host or a label to find the others.</div>");
    evbuffer_add_printf(out, "</details>");
}

static void write_jvm(struct evbuffer *out, const struct run *run)
{
    evbuffer_add_printf(out, "<td class=jvm><a id=r%016" PRIx64 " href=jvm/%016" PRIx64, run->id, run->id);
    add_text(out, ">", run->summary.service);
    add_text(out, "</a><small>", run->summary.host);
    if (run->summary.pid)
        evbuffer_add_printf(out, ", pid %" PRIu32, run->summary.pid);
    const char *key;
    const json_t *value;
    json_object_foreach (run->story.labels, key, value) {
        add_text(out, ", ", key);
        add_text(out, ":", json_string_value(value));
    }
    evbuffer_add_printf(out, "</small>");
}

static void write_when(struct evbuffer *out, const struct run *run)
{
    static const char *const LEADS[] = {[MODEL_RUNNING] = "last seen after",
                                        [MODEL_EXITED] = "exited after",
                                        [MODEL_KILLED] = "killed after",
                                        [MODEL_CRASHED] = "crashed after"};
    evbuffer_add_printf(out, "<td class=when>");
    add_time(out, run->model ? (time_t)(run->summary.start_epoch_ms / 1000) : last_seen(run));
    if (run->summary.duration_us > 0)
        evbuffer_add_printf(out, "<small>%s %s</small>", run->model ? "started; up for" : LEADS[run->summary.ending],
                            text_duration((double)run->summary.duration_us / 1e6).text);
}

static void write_row(struct evbuffer *out, const struct row *row)
{
    const struct run *run = row->latest->run;
    const char *state = run_state_key(row->latest->state);
    evbuffer_add_printf(out, "<tr><td class='state %s'>%s", state, state);
    if (row->earlier_count > 0)
        evbuffer_add_printf(out, " &times;%zu", row->earlier_count + 1);
    if (isfinite(roster_seconds_left(run)))
        evbuffer_add_printf(out, "<small>%s left</small>", text_duration(roster_seconds_left(run)).text);
    write_jvm(out, run);
    write_when(out, run);
    add_text(out, "<td class=verdict>", roster_remark(run).text);
    if (row->earlier_count > 0)
        write_earlier(out, row);
    evbuffer_add_printf(
        out, "<td class=trace><a id=t%016" PRIx64 " href=jvm/%016" PRIx64 "/whole.trace>trace</a><small>%s</small>\n",
        run->id, run->id, text_size((double)run->size_bytes).text);
}

static void write_notices(struct evbuffer *out, const struct table *table, bool is_empty,
                          const struct agents_counts *counts)
{
    const bool has_refused =
        counts->refusal && (is_empty || difftime(time(NULL), counts->refused_at) < REFUSAL_SHOWN_S);
    if (has_refused) {
        evbuffer_add_printf(out, "<p class=notice>An agent was turned away at ");
        add_time(out, counts->refused_at);
        add_text(out, ": ", counts->refusal);
        evbuffer_add_printf(out, ". Connections turned away so far: %" PRIu64 ".", counts->refused);
    }
    if (is_empty && !has_refused)
        evbuffer_add_printf(out, "<p>No JVM has connected yet. Give the agent the option collector=ADDRESS.");
    else if (!is_empty && !table->rows)
        evbuffer_add_printf(out, "<p>No run matches the filter.");
}

void roster_page_write(struct evbuffer *out, const struct listed_run *list, const char *filter,
                       const struct agents_counts *counts)
{
    struct table table = arrange(list, filter);
    evbuffer_add(out, ROSTER_HEAD, strlen(ROSTER_HEAD));
    if (table.troubled > 0)
        evbuffer_add_printf(out, "<title>(%zu) in trouble: oomen</title>", table.troubled);
    else
        evbuffer_add_printf(out, "<title>oomen: JVMs</title>");
    add_text(out,
             "<header><h1>JVMs</h1><form role=search><input id=filter name=q type=search autocomplete=off "
             "maxlength=200 aria-label=Filter "
             "placeholder='Filter by name, label or state' value=\"",
             text_safe(filter).text);
    evbuffer_add_printf(out,
                        "\"></form></header><p id=trouble class=notice role=alert hidden></p><main id=list><p "
                        "class=faint>%zu connected, as of ",
                        table.connected);
    add_time(out, time(NULL));
    write_notices(out, &table, !list->run, counts);
    if (table.rows)
        evbuffer_add_printf(out, "<table><thead><tr><th>State<th>JVM<th>When<th>Verdict<th>Download<tbody>\n");
    struct row *row = table.rows;
    const bool has_rows = row != NULL;
    HASH_CLEAR(hh, table.rows);
    while (row) {
        struct row *next = row->hh.next;
        write_row(out, row);
        free(row);
        row = next;
    }
    evbuffer_add_printf(out, "%s", has_rows ? "</table>" : "");
    if (table.left_out > 0)
        evbuffer_add_printf(out, "<p>%zu older runs are not shown. The filter finds them too.", table.left_out);
    evbuffer_add_printf(out, "</main>%s", ROSTER_TAIL);
}
