#include "tests/support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TAIL_BYTES = 1200 };

static void redirect(const char *path, int target_fd)
{
    dup2(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), target_fd);
}

struct process *process_start(const char *command)
{
    static int started;
    struct process *process = calloc(1, sizeof *process);
    const char *here = getcwd(NULL, 0);
    int input[2];
    if (!process || pipe2(input, O_CLOEXEC) != 0)
        test_fail("cannot start %s", command);
    /* Dot files, so that a test's own patterns do not find them. */
    process->out_path = format("%s/.%d.out", here, ++started);
    process->err_path = format("%s/.%d.err", here, started);
    process->command = command;
    process->began_s = now_s();
    process->pid = fork();
    if (process->pid < 0)
        test_fail("cannot start %s", command);
    if (process->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* A shell that runs us in the background leaves some signals ignored, and children would inherit that. */
        for (int number = 1; number < SIGRTMIN; number++)
            signal(number, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(input[0], STDIN_FILENO);
        redirect(process->out_path, STDOUT_FILENO);
        redirect(process->err_path, STDERR_FILENO);
        execlp("bash", "bash", "-c", command, (char *)NULL);
        _exit(127);
    }
    close(input[0]);
    process->stdin_fd = input[1];
    return process;
}

const char *process_out(const struct process *process)
{
    return file_read(process->out_path, NULL);
}

const char *process_err(const struct process *process)
{
    return file_read(process->err_path, NULL);
}

static const char *tail(const char *text)
{
    return strlen(text) > TAIL_BYTES ? text + strlen(text) - TAIL_BYTES : text;
}

static _Noreturn void fail_with_output(const struct process *process, const char *what)
{
    test_fail("%s: %s\nstdout: %s\nstderr: %s", what, process->command, tail(process_out(process)),
              tail(process_err(process)));
}

bool process_has_ended(struct process *process)
{
    int status;
    if (process->has_ended || wait4(process->pid, &status, WNOHANG, &process->usage) != process->pid)
        return process->has_ended;
    process->seconds = now_s() - process->began_s;
    process->has_ended = true;
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    process->out = process_out(process);
    process->err = process_err(process);
    return true;
}

static bool file_has(const char *path, const char *text)
{
    char *content = file_read(path, NULL);
    const bool has = strstr(content, text) != NULL;
    free(content);
    return has;
}

void process_wait_for(struct process *process, const char *text)
{
    for (const double give_up_s = now_s() + PATIENCE_S;; sleep_ms(10)) {
        const bool is_over = process_has_ended(process) || now_s() > give_up_s;
        if (file_has(process->out_path, text) || file_has(process->err_path, text))
            return;
        if (is_over)
            fail_with_output(process, format("never printed \"%s\"", text));
    }
}

void process_send(const struct process *process, const char *line)
{
    signal(SIGPIPE, SIG_IGN);
    if (dprintf(process->stdin_fd, "%s\n", line) < 0)
        fail_with_output(process, "does not read its input");
}

bool process_finish_within(struct process *process, double seconds)
{
    if (process->stdin_fd >= 0)
        close(process->stdin_fd);
    process->stdin_fd = -1;
    /* The descriptor ends a wait at the very moment of the exit, which benchmarks need. */
    struct pollfd end = {.fd = (int)syscall(SYS_pidfd_open, process->pid, 0), .events = POLLIN};
    bool is_late = false;
    for (const double give_up_s = now_s() + seconds; !process_has_ended(process); poll(&end, 1, 10)) {
        is_late = now_s() > give_up_s;
        if (is_late)
            kill(process->pid, SIGKILL);
    }
    if (end.fd >= 0)
        close(end.fd);
    return !is_late;
}

struct process *process_finish(struct process *process)
{
    if (!process_finish_within(process, PATIENCE_S))
        fail_with_output(process, "did not end");
    return process;
}

struct process *process_kill(struct process *process, int signal_number)
{
    if (!process_has_ended(process))
        kill(process->pid, signal_number);
    /* Stdin stays open until then, or its end could overtake the signal. */
    WAIT_UNTIL(process_has_ended(process));
    return process_finish(process);
}

struct process *process_run(const char *command)
{
    return process_finish(process_start(command));
}

struct process *process_must(const char *command)
{
    struct process *process = process_run(command);
    if (process->status != 0)
        fail_with_output(process, format("ended with status %d", process->status));
    return process;
}

bool has_program(const char *name)
{
    return process_run(format("command -v %s", name))->status == 0;
}

struct process *oomen_start(const char *arguments)
{
    return process_start(format("exec '%s' %s", OOMEN_PATH, arguments));
}

struct process *oomen(const char *arguments)
{
    return process_finish(oomen_start(arguments));
}

json_t *oomen_json(const char *arguments)
{
    const struct process *process = oomen(arguments);
    json_t *root = json_loads(process->out, 0, NULL);
    if (process->status != 0 || !root)
        fail_with_output(process, format("gave status %d, or no JSON", process->status));
    return root;
}

json_t *json_at(const json_t *root, const char *path)
{
    const size_t length = strcspn(path, ".");
    json_t *next = json_is_array(root) ? json_array_get(root, strtoul(path, NULL, 10))
                                       : json_object_get(root, format("%.*s", (int)length, path));
    return next && path[length] ? json_at(next, path + length + 1) : next;
}

const char *json_text_at(const json_t *root, const char *path)
{
    if (!json_is_string(json_at(root, path)))
        test_fail("no text at %s in %s", path, json_dumps(root, JSON_ENCODE_ANY));
    return json_string_value(json_at(root, path));
}

double json_number_at(const json_t *root, const char *path)
{
    if (!json_is_number(json_at(root, path)))
        test_fail("no number at %s in %s", path, json_dumps(root, JSON_ENCODE_ANY));
    return json_number_value(json_at(root, path));
}
