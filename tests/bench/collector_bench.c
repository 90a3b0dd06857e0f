/* One collector on one core, fed by many agents that replay a real JVM's stream at the pace at which it was recorded.
 * Usage: ./build.sh bench collector [AGENTS [TRACE]]. The trace's newest segment is replayed: its last 20 s in real
 * time, and all before that at once, as when agents reconnect. */
#include "agent/sinks/sinks.h"
#include "collector/recording.h"
#include "tests/support/server.h"
#include "tests/support/shapes.h"

#include <stdlib.h>
#include <time.h>

enum { PACED_S = 20, TICK_MS = 100, MAX_RECORDS = 100000, MAXSIZE_BYTES = 64 << 20 };

struct stream {
    Oomen__Record *records[MAX_RECORDS];
    size_t count;
};

struct agent {
    struct sinks *sinks;
    struct segment *segment;
};

static bool keep_record(void *context, const Oomen__Record *record)
{
    struct stream *stream = context;
    uint8_t *packed = malloc(oomen__record__get_packed_size(record));
    if (record->body_case != OOMEN__RECORD__BODY_END)
        stream->records[stream->count++] = oomen__record__unpack(NULL, oomen__record__pack(record, packed), packed);
    free(packed);
    return stream->count < MAX_RECORDS;
}

/* Sends every agent's records up to the time, and returns the index of the next. */
static size_t replay(struct agent *agents, int count, const struct stream *stream, size_t next, double until_s)
{
    size_t end = next;
    while (end < stream->count && (double)stream->records[end]->at_us / 1e6 <= until_s)
        end++;
    for (int i = 0; i < count && end > next; i++) {
        for (size_t r = next; r < end; r++)
            if (!segment_append(agents[i].segment, stream->records[r]))
                test_fail("a segment's records did not fit into a segment");
        sinks_drain(agents[i].sinks, agents[i].segment, 10000);
    }
    return end;
}

static double cpu_s(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        test_fail("the collector has gone");
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void time_page(const struct server *server, const char *path)
{
    const double began_s = cpu_s(server->process->pid);
    server_get(server, path, "-o page");
    printf("GET %-10s %5.0f ms of CPU for %.1f MB\n", path, 1000 * (cpu_s(server->process->pid) - began_s),
           (double)file_size("page") / (1 << 20));
}

int main(int argc, char **argv)
{
    static struct stream stream;
    const int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1000;
    const char *trace = argc > 2 ? realpath(argv[2], NULL) : NULL;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    scratch_enter();
    struct recording *recording = recording_open(argc > 2 ? (trace ? trace : argv[2]) : shape_record_jvm());
    if (!recording || count < 1)
        return EXIT_FAILURE;
    trace_reader_visit(recording_reader(recording), trace_reader_count(recording_reader(recording)) - 1, keep_record,
                       &stream);
    const double end_s = (double)recording_end_us(recording) / 1e6;

    const struct server server = server_start(SERVER_SOCKET, format("--max-agents %d", count));
    const pid_t pid = server.process->pid;
    struct agent *agents = calloc((size_t)count, sizeof *agents);
    for (int i = 0; i < count; i++)
        agents[i] = (struct agent){
            sinks_open(&(struct sinks_config){.collector = SERVER_SOCKET, .maxsize_bytes = MAXSIZE_BYTES}),
            segment_new((uint64_t)i + 1, segment_capacity_for(MAXSIZE_BYTES), 0)};
    size_t next = replay(agents, count, &stream, 0, end_s - PACED_S);
    const double connected = server_metric(&server, "oomen_collector_agents", "");
    const double backlog_bytes = server_metric(&server, "oomen_collector_received_bytes_total", "");
    printf("Catching up: %.0f MB from %.0f agents in %.1f s of CPU\n", backlog_bytes / (1 << 20), connected,
           cpu_s(pid));

    const double began_s = now_s();
    const double began_cpu_s = cpu_s(pid);
    for (; next < stream.count; sleep_ms(TICK_MS))
        next = replay(agents, count, &stream, next, end_s - PACED_S + now_s() - began_s);
    const double paced_s = now_s() - began_s;
    const double paced_cpu_s = cpu_s(pid) - began_cpu_s;
    const double paced_bytes = server_metric(&server, "oomen_collector_received_bytes_total", "") - backlog_bytes;
    printf("In real time: %.0f agents, %.1f MB/s, %.1f%% of one core for %.0f s\n",
           server_metric(&server, "oomen_collector_agents", ""), paced_bytes / (1 << 20) / paced_s,
           100 * paced_cpu_s / paced_s, paced_s);
    time_page(&server, "/metrics");
    time_page(&server, "/");
    const char *peak = strstr(file_read(format("/proc/%d/status", pid), NULL), "VmHWM:");
    printf("Peak resident memory: %.0f MB. Traces written: %d. Refused: %.0f\n",
           strtod(peak + strlen("VmHWM:"), NULL) / 1024, files_matching(SERVER_TRACES),
           server_metric(&server, "oomen_collector_refused_total", ""));
    process_kill(server.process, SIGTERM);
    scratch_leave();
    return EXIT_SUCCESS;
}
