#include "collector/live/feed.h"

#include "collector/host/procfs.h"
#include "collector/live/fetch.h"
#include "collector/recording.h"
#include "collector/spool.h"
#include "proto/address.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_CHOICES = 8192,
    READS_PER_LIST = 5, /* a long list costs the collector far more than one JVM's segment */
};

struct choice {
    uint64_t id; /* a pid, or a collector's run */
    bool is_live;
};

struct feed {
    const char *source;
    const struct token *token;
    char *base_url; /* NULL unless the source is a collector */
    bool is_process;
    uint64_t chosen; /* 0 until there is one */
    int trace_fd;    /* of the chosen process, kept so that its last moment stays on show */
    unsigned reads;
    size_t count;
    struct choice choices[MAX_CHOICES];
};

/* HOST:PORT, as it was given to --http, will do too. */
static bool is_url(const char *source)
{
    struct address address;
    return strstr(source, "://") || (access(source, F_OK) != 0 && !address_parse(source, &address) && !address.is_unix);
}

struct feed *feed_new(const char *source, const struct token *token)
{
    struct feed *feed = calloc(1, sizeof *feed);
    if (!feed)
        return NULL;
    feed->source = source;
    feed->token = token;
    feed->trace_fd = -1;
    pid_t pid = 0;
    feed->is_process = !source || (procfs_parse_pid(source, &pid) && access(source, F_OK) != 0);
    feed->chosen = (uint64_t)pid;
    if (source && is_url(source)) {
        const char *run = strstr(source, "/jvm/");
        size_t length = run ? (size_t)(run - source) : strlen(source);
        length -= source[length - 1] == '/';
        feed->chosen = run ? strtoull(run + strlen("/jvm/"), NULL, 16) : 0;
        if (asprintf(&feed->base_url, "%s%.*s", strstr(source, "://") ? "" : "http://", (int)length, source) < 0) {
            free(feed);
            return NULL;
        }
    }
    return feed;
}

void feed_free(struct feed *feed)
{
    if (!feed)
        return;
    if (feed->trace_fd >= 0)
        close(feed->trace_fd);
    free(feed->base_url);
    free(feed);
}

static void load(struct feed_state *state, const char *path, const char *name)
{
    enum trace_status status;
    struct recording *recording = recording_try(path, &status);
    if (recording) {
        state->is_live = recording_is_live(recording);
        state->model = recording_try_load(recording, RECORDING_END);
        status = TRACE_RUINED;
    }
    if (!state->model)
        recording_explain(status, name, state->problem, sizeof state->problem);
    recording_close(recording);
}

/* Returns true if the choice has changed. */
static bool choose(struct feed *feed, int step, struct feed_state *state)
{
    const uint64_t before = feed->chosen;
    while (state->position < feed->count && feed->choices[state->position].id != feed->chosen)
        state->position++;
    const bool is_listed = state->position < feed->count;
    state->count = feed->count;
    if (feed->count > 0 && (step != 0 || feed->chosen == 0)) {
        state->position = is_listed ? (state->position + feed->count + (size_t)step) % feed->count : 0;
        feed->chosen = feed->choices[state->position].id;
    }
    return feed->chosen != before;
}

static void list_processes(struct feed *feed)
{
    DIR *processes = opendir("/proc");
    feed->count = 0;
    for (const struct dirent *entry; processes && feed->count < MAX_CHOICES && (entry = readdir(processes));) {
        pid_t pid;
        char library[PATH_MAX];
        const bool has_agent =
            procfs_parse_pid(entry->d_name, &pid) && procfs_find_library(pid, "liboomen", library) == 0;
        const int fd = has_agent ? procfs_open_trace(pid) : -1;
        if (fd >= 0) {
            feed->choices[feed->count++] = (struct choice){(uint64_t)pid, true};
            close(fd);
        }
    }
    if (processes)
        closedir(processes);
}

static void explain_process(const struct feed *feed, struct feed_state *state)
{
    const pid_t pid = (pid_t)feed->chosen;
    if (pid == 0)
        snprintf(state->problem, sizeof state->problem,
                 "no JVM of yours on this machine is writing a trace: start one with oomen run, or use oomen attach");
    else if (access(procfs_path(pid, "fd").text, R_OK) != 0)
        snprintf(state->problem, sizeof state->problem, "cannot look at process %d: %s", (int)pid,
                 strerror(errno == ENOENT ? ESRCH : errno));
    else
        snprintf(state->problem, sizeof state->problem,
                 "process %d is not writing a trace: use oomen attach %d, or give its collector's URL", (int)pid,
                 (int)pid);
}

static void read_process(struct feed *feed, int step, struct feed_state *state)
{
    if (!feed->source && (step != 0 || feed->chosen == 0))
        list_processes(feed);
    const bool has_changed = choose(feed, step, state);
    const int fd = feed->chosen ? procfs_open_trace((pid_t)feed->chosen) : -1;
    if (fd >= 0 || has_changed) {
        if (feed->trace_fd >= 0)
            close(feed->trace_fd);
        feed->trace_fd = fd;
    }
    if (feed->trace_fd >= 0)
        load(state, procfs_own_fd(feed->trace_fd).text, "the JVM's trace");
    else
        explain_process(feed, state);
}

static const char *list_runs(struct feed *feed)
{
    const char *why;
    const int fd = fetch_file(feed->base_url, "/jvms.json", feed->token, &why);
    if (fd < 0)
        return why;
    FILE *file = fdopen(fd, "r");
    json_t *list = file ? json_loadf(file, 0, NULL) : NULL;
    why = !json_is_array(list)    ? "that is not an oomen collector"
          : json_array_size(list) ? NULL
                                  : "no JVM has connected yet";
    feed->count = 0;
    for (size_t i = 0; i < json_array_size(list) && i < MAX_CHOICES; i++) {
        const char *id;
        const char *ending;
        if (json_unpack(json_array_get(list, i), "{ss ss}", "id", &id, "ending", &ending) == 0)
            feed->choices[feed->count++] = (struct choice){strtoull(id, NULL, 16), strcmp(ending, "running") == 0};
    }
    json_decref(list);
    if (file)
        fclose(file);
    else
        close(fd);
    return why;
}

static void read_collector(struct feed *feed, int step, struct feed_state *state)
{
    const bool wants_list = feed->reads++ % READS_PER_LIST == 0 || step != 0 || feed->count == 0;
    const char *why = wants_list ? list_runs(feed) : NULL;
    /* At first: the worst JVM that is still running. */
    for (size_t i = 0; feed->chosen == 0 && i < feed->count; i++)
        feed->chosen = feed->choices[i].is_live ? feed->choices[i].id : 0;
    choose(feed, step, state);
    char path[64];
    snprintf(path, sizeof path, "/jvm/%016" PRIx64 "/latest.trace", feed->chosen);
    const int fd = why ? -1 : fetch_file(feed->base_url, path, feed->token, &why);
    if (fd < 0) {
        snprintf(state->problem, sizeof state->problem, "%s: %s", feed->source, why);
        return;
    }
    load(state, procfs_own_fd(fd).text, "the collector's answer");
    state->is_live = state->position < feed->count && feed->choices[state->position].is_live;
    close(fd);
}

struct feed_state feed_read(struct feed *feed, int step)
{
    struct feed_state state = {0};
    if (feed->base_url)
        read_collector(feed, step, &state);
    else if (feed->is_process)
        read_process(feed, step, &state);
    else
        load(&state, feed->source, spool_name(feed->source));
    return state;
}
