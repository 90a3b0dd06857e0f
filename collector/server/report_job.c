#include "collector/server/report_job.h"

#include "collector/server/reply.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SILENCE_S = 60 };

struct job {
    struct evhttp_request *request;
    const char *type;
    struct event *readable;
    struct evbuffer *output;
    pid_t pid;
    int fd;
};

static unsigned running_jobs;

static bool is_too_large(const struct job *job)
{
    return job->output && evbuffer_get_length(job->output) > REPORT_MAX_BYTES;
}

static void finish(struct job *job, bool is_complete)
{
    int status = -1;
    if (job->pid > 0) {
        if (!is_complete)
            kill(job->pid, SIGKILL);
        waitpid(job->pid, &status, 0);
    }
    /* If the client has gone, libevent has kept the request for us, and either call frees it. */
    if (is_too_large(job))
        reply_refuse(job->request, HTTP_INTERNAL, "The report is over 64 MB: fetch whole.trace instead.");
    else if (status != 0 || evbuffer_add_buffer(evhttp_request_get_output_buffer(job->request), job->output) != 0)
        reply_refuse(job->request, HTTP_INTERNAL, "The report failed: see the log of the collector.");
    else
        reply_send(job->request, HTTP_OK, job->type);
    if (job->readable)
        event_free(job->readable);
    if (job->output)
        evbuffer_free(job->output);
    close(job->fd);
    free(job);
    running_jobs--;
}

static void on_readable(evutil_socket_t fd, short events, void *context)
{
    struct job *job = context;
    const int got = events & EV_READ ? evbuffer_read(job->output, fd, -1) : -1;
    if (got <= 0 || is_too_large(job))
        finish(job, got == 0);
}

static pid_t spawn_report(int output_fd, const struct report_order *order)
{
    const char *argv[] = {"oomen", "report", NULL, NULL, NULL, NULL, NULL};
    size_t count = 2;
    if (order->option)
        argv[count++] = order->option;
    if (order->may_be_running)
        argv[count++] = "--running";
    argv[count++] = "--";
    argv[count] = order->trace_path;
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return -1;
    pid_t pid;
    const bool has_started = posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO) == 0 &&
                             posix_spawn(&pid, "/proc/self/exe", &actions, NULL, (char *const *)argv, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return has_started ? pid : -1;
}

void report_job_start(struct evhttp_request *request, const struct report_order *order)
{
    int ends[2];
    struct job *job = running_jobs < REPORT_MAX_JOBS ? calloc(1, sizeof *job) : NULL;
    if (!job || pipe2(ends, O_CLOEXEC) != 0) {
        free(job);
        reply_refuse(request, HTTP_SERVUNAVAIL, "Busy with other reports: try again.");
        return;
    }
    running_jobs++;
    struct event_base *base = evhttp_connection_get_base(evhttp_request_get_connection(request));
    *job = (struct job){
        .request = request,
        .type = order->type,
        .readable = event_new(base, ends[0], EV_READ | EV_PERSIST, on_readable, job),
        .output = evbuffer_new(),
        .pid = spawn_report(ends[1], order),
        .fd = ends[0],
    };
    close(ends[1]);
    if (!job->readable || !job->output || job->pid < 0 ||
        event_add(job->readable, &(struct timeval){.tv_sec = SILENCE_S}))
        finish(job, false);
}
