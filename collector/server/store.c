#include "collector/server/store.h"

#include "collector/cli.h"
#include "model/model.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ID_DIGITS = 16,
    REVIEWED_AT_ONCE = 1000,
    SUMMARISING_MS = 200, /* of each second, until the runs found at the start are all known */
};

static const char SUFFIX[] = ".trace";

struct run *store_find(const struct store *store, uint64_t id)
{
    struct run *run;
    HASH_FIND(hh, store->runs, &id, sizeof id, run);
    return run;
}

struct run *store_claim(struct store *store, uint64_t id)
{
    struct run *run = store_find(store, id);
    if (run || !(run = run_new(id)))
        return run;
    HASH_ADD(hh, store->runs, id, sizeof run->id, run);
    if (run->hh.tbl)
        return run;
    run_free(run);
    return NULL;
}

static void forget(struct store *store, struct run *run)
{
    HASH_DEL(store->runs, run);
    run_free(run);
}

static bool parse_id(const char *name, uint64_t *id)
{
    const size_t tail_bytes = 1 + ID_DIGITS + strlen(SUFFIX);
    if (strlen(name) < tail_bytes)
        return false;
    const char *tail = name + strlen(name) - tail_bytes;
    *id = strtoull(tail + 1, NULL, 16);
    return *tail == '-' && strspn(tail + 1, "0123456789abcdef") == ID_DIGITS && !strcmp(tail + 1 + ID_DIGITS, SUFFIX);
}

static void list_service(struct store *store, const char *service)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", store->directory, service);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        uint64_t id;
        struct run *run = parse_id(entry->d_name, &id) ? store_claim(store, id) : NULL;
        if (run && !run->path && asprintf(&run->path, "%s/%s", path, entry->d_name) < 0)
            run->path = NULL;
    }
    if (folder)
        closedir(folder);
}

static void list_runs(struct store *store)
{
    DIR *folder = opendir(store->directory);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (strncmp(entry->d_name, RUN_INCOMING_PREFIX, strlen(RUN_INCOMING_PREFIX)) == 0)
            unlinkat(store->lock_fd, entry->d_name, 0);
        else if (entry->d_name[0] != '.')
            list_service(store, entry->d_name);
    if (folder)
        closedir(folder);
}

static void make_directories(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
}

struct store *store_open(const char *directory, uint64_t budget_bytes)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store || !(store->directory = strdup(directory))) {
        free(store);
        cli_fail("out of memory");
        return NULL;
    }
    store->budget_bytes = budget_bytes;
    store->share_bytes = budget_bytes / 2;
    make_directories(store->directory);
    const bool exists = mkdir(directory, S_IRWXU) == 0 || errno == EEXIST;
    store->lock_fd = exists ? open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (store->lock_fd < 0 || access(directory, W_OK) != 0) {
        cli_fail("cannot keep traces in %s: %s", directory, strerror(errno));
    } else if (flock(store->lock_fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        cli_fail("another collector is using %s", directory);
    } else {
        list_runs(store);
        return store;
    }
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    struct run *run = store->runs;
    HASH_CLEAR(hh, store->runs);
    while (run) {
        struct run *next = run->hh.next;
        run_free(run);
        run = next;
    }
    if (store->lock_fd >= 0)
        close(store->lock_fd);
    free(store->directory);
    free(store);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int newest_first(const struct run *a, const struct run *b)
{
    if (!a->model && a->changed_at.tv_sec != b->changed_at.tv_sec)
        return COMPARE(b->changed_at.tv_sec, a->changed_at.tv_sec);
    if (a->summary.start_epoch_ms != b->summary.start_epoch_ms)
        return COMPARE(b->summary.start_epoch_ms, a->summary.start_epoch_ms);
    return COMPARE(a->id, b->id);
}

static int most_wanted_first(const void *left, const void *right)
{
    const struct run *a = ((const struct listed_run *)left)->run;
    const struct run *b = ((const struct listed_run *)right)->run;
    if (!a->model != !b->model)
        return a->model ? -1 : 1;
    return a->summary.rank != b->summary.rank ? COMPARE(b->summary.rank, a->summary.rank) : newest_first(a, b);
}

static int most_urgent_first(const void *left, const void *right)
{
    const struct listed_run *a = left;
    const struct listed_run *b = right;
    if (a->urgency != b->urgency)
        return COMPARE(b->urgency, a->urgency);
    if (a->run->model && a->state != b->state)
        return COMPARE(b->state, a->state);
    if (a->run->model && a->run->summary.seconds_left != b->run->summary.seconds_left)
        return COMPARE(a->run->summary.seconds_left, b->run->summary.seconds_left);
    return newest_first(a->run, b->run);
}

static enum urgency urgency_of(const struct run *run, enum run_state state, time_t now)
{
    const bool is_troubled = state > STATE_WATCH;
    if (run->model)
        return is_troubled ? URGENCY_LIVE_TROUBLE : URGENCY_LIVE;
    if (!is_troubled)
        return URGENCY_ENDED_WELL;
    return difftime(now, run->changed_at.tv_sec) < STORE_FRESH_S ? URGENCY_FRESH_TROUBLE : URGENCY_OLD_TROUBLE;
}

static struct listed_run *list_in_order(struct store *store, int (*order)(const void *, const void *))
{
    struct listed_run *list = calloc(HASH_COUNT(store->runs) + 1, sizeof *list);
    if (!list)
        return NULL;
    const time_t now = time(NULL);
    size_t count = 0;
    for (struct run *run = store->runs; run; run = run->hh.next) {
        if (run->model)
            run_refresh(run);
        const enum run_state state = run_state(run);
        if (run->model || (run->path && run->has_summary))
            list[count++] = (struct listed_run){run, state, urgency_of(run, state, now)};
    }
    qsort(list, count, sizeof *list, order);
    return list;
}

/* Checks on the ended runs that come first. True if any has changed or gone, which spoils the list. */
static bool review_first(struct store *store, const struct listed_run *list)
{
    const uint64_t deadline_ms = cli_now_ms() + SUMMARISING_MS;
    bool has_changed = false;
    size_t ended = 0;
    for (; list->run && ended < REVIEWED_AT_ONCE && cli_now_ms() < deadline_ms; list++) {
        ended += !list->run->model;
        const bool is_there = run_review(list->run);
        has_changed |= !is_there || !list->run->has_summary;
        if (!is_there)
            forget(store, list->run);
        else if (!list->run->model)
            run_refresh(list->run);
    }
    return has_changed;
}

struct listed_run *store_list(struct store *store)
{
    struct listed_run *list = list_in_order(store, most_urgent_first);
    if (list && review_first(store, list)) {
        free(list);
        list = list_in_order(store, most_urgent_first);
    }
    for (const struct listed_run *entry = list; entry && entry->run; entry++)
        if (entry->run->model)
            summary_tell(entry->run->model, &entry->run->summary, &entry->run->story);
    return list;
}

static void delete_run(struct store *store, struct run *run)
{
    if (unlink(run->path) == 0) {
        cli_note("deleted %s (%s, %s) to stay within the budget of %s", run->path, summary_rank_key(run->summary.rank),
                 text_size((double)run->size_bytes).text, text_size((double)store->budget_bytes).text);
        store->deleted_runs++;
    } else if (errno != ENOENT) {
        cli_note("cannot delete %s: %s", run->path, strerror(errno));
    }
    rmdir(dirname(run->path));
    store->used_bytes -= run->size_bytes;
    forget(store, run);
}

static bool is_over_budget(const struct store *store)
{
    return store->used_bytes > store->budget_bytes || HASH_COUNT(store->runs) > STORE_MAX_RUNS;
}

static void delete_least_wanted(struct store *store)
{
    struct listed_run *list = list_in_order(store, most_wanted_first);
    size_t count = 0;
    store->used_bytes = 0;
    for (; list && list[count].run; count++) {
        /* What someone else has deleted or moved away no longer counts. */
        if (!run_review(list[count].run))
            list[count].run->size_bytes = 0;
        store->used_bytes += list[count].run->size_bytes;
    }
    while (count > 0 && is_over_budget(store))
        if (!list[--count].run->model)
            delete_run(store, list[count].run);
    free(list);
}

void store_tend(struct store *store)
{
    const uint64_t deadline_ms = cli_now_ms() + SUMMARISING_MS;
    const uint64_t turn = store->tendings++ % STORE_REVIEW_S;
    bool knows_all = true;
    uint64_t connected = 0;
    store->used_bytes = 0;
    struct run *run;
    struct run *next;
    HASH_ITER (hh, store->runs, run, next) {
        const bool is_due = run->id % STORE_REVIEW_S == turn;
        if (!run->model && (!run->path || (is_due && !run_review(run)))) {
            forget(store, run);
            continue;
        }
        if (run->model || (!run->has_summary && cli_now_ms() < deadline_ms))
            run_refresh(run);
        knows_all &= run->has_summary;
        connected += run->model != NULL;
        store->used_bytes += run->size_bytes;
    }
    if (knows_all && is_over_budget(store))
        delete_least_wanted(store);

    const bool is_too_small = knows_all && store->used_bytes > store->budget_bytes;
    if (is_too_small && !store->said_too_small)
        cli_note("the connected JVMs alone need more than the budget of %s: raise --budget",
                 text_size((double)store->budget_bytes).text);
    store->said_too_small |= is_too_small;
    store->share_bytes = is_too_small ? 0 : store->budget_bytes / 2 / (connected ? connected : 1);
}
