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

static int worst_first(const void *left, const void *right)
{
    const struct run *a = *(struct run *const *)left;
    const struct run *b = *(struct run *const *)right;
    if (a->summary.rank != b->summary.rank)
        return a->summary.rank > b->summary.rank ? -1 : 1;
    if (!a->model != !b->model)
        return a->model ? -1 : 1;
    if (a->model && a->summary.seconds_left != b->summary.seconds_left)
        return a->summary.seconds_left < b->summary.seconds_left ? -1 : 1;
    if (!a->model && a->changed_at != b->changed_at)
        return a->changed_at > b->changed_at ? -1 : 1;
    if (a->summary.start_epoch_ms != b->summary.start_epoch_ms)
        return a->summary.start_epoch_ms > b->summary.start_epoch_ms ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

struct run **store_list(struct store *store)
{
    struct run **list = calloc(HASH_COUNT(store->runs) + 1, sizeof(struct run *));
    if (!list)
        return NULL;
    size_t count = 0;
    for (struct run *run = store->runs; run; run = run->hh.next) {
        if (run->model)
            run_refresh(run);
        if (run->model || (run->path && run->has_summary))
            list[count++] = run;
    }
    qsort(list, count, sizeof(struct run *), worst_first);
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
    struct run **list = store_list(store);
    size_t count = 0;
    store->used_bytes = 0;
    for (; list && list[count]; count++) {
        /* What someone else has deleted or moved away no longer counts. */
        if (!list[count]->model && access(list[count]->path, F_OK) != 0)
            list[count]->size_bytes = 0;
        store->used_bytes += list[count]->size_bytes;
    }
    while (count > 0 && is_over_budget(store))
        if (!list[--count]->model)
            delete_run(store, list[count]);
    free(list);
}

void store_tend(struct store *store)
{
    const uint64_t deadline_ms = cli_now_ms() + SUMMARISING_MS;
    bool knows_all = true;
    uint64_t connected = 0;
    store->used_bytes = 0;
    struct run *run;
    struct run *next;
    HASH_ITER (hh, store->runs, run, next) {
        if (!run->model && !run->path) {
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
