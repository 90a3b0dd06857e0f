#include "collector/commands/commands.h"
#include "collector/host/agent_flags.h"
#include "collector/host/agent_path.h"
#include "collector/host/procfs.h"
#include "collector/report/report.h"
#include "collector/report/survey.h"
#include "proto/trace_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOOK_FIRST_MS = 10,
    LOOK_LATEST_MS = 2000,
    SIGNAL_STATUS_BASE = 128, /* as shells report a death by signal */
};

static const int PASSED_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

/* What is seen of the JVM from outside. */
struct watch {
    pid_t pid;
    int trace_fd;
    int64_t oom_kills; /* while it was last seen alive */
    int wait_status;
};

/* A launcher such as mvn takes no JVM flag, so its JVMs get the agent from the environment. */
static bool add_to_environment(const char *flag)
{
    const char *others = getenv("JAVA_TOOL_OPTIONS");
    const char *quote = strchr(flag, '"') ? "'" : strpbrk(flag, " \t'") ? "\"" : "";
    char *value;
    if (asprintf(&value, "%s%s%s%s%s", quote, flag, quote, others ? " " : "", others ? others : "") < 0)
        return false;
    const bool is_set = setenv("JAVA_TOOL_OPTIONS", value, 1) == 0;
    free(value);
    return is_set;
}

/* The command with the flags after its first word, or with them in the environment. NULL when out of memory. */
static char **add_flags(char **program, const struct agent_flags *flags)
{
    const bool is_java = agent_flags_go_on_command_line(program[0]);
    for (size_t i = flags->count; !is_java && i-- > 0;)
        if (!add_to_environment(flags->texts[i]))
            return NULL;
    size_t count = 1;
    while (program[count])
        count++;
    const size_t added = is_java ? flags->count : 0;
    char **command = calloc(count + added + 1, sizeof *command);
    if (!command)
        return NULL;
    command[0] = program[0];
    memcpy(command + 1, flags->texts, added * sizeof *command);
    memcpy(command + 1 + added, program + 1, count * sizeof *command);
    return command;
}

/* Returns 0 or an errno. */
static int start(char **program, const char *agent, const char *options, const sigset_t *mask, pid_t *pid)
{
    struct agent_flags flags;
    char **command = agent_flags_make(program, agent, options, &flags) ? add_flags(program, &flags) : NULL;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, mask);
    const int error = command ? posix_spawnp(pid, command[0], NULL, &attributes, command, environ) : ENOMEM;
    posix_spawnattr_destroy(&attributes);
    free(command);
    agent_flags_free(&flags);
    return error;
}

static void look(struct watch *watch)
{
    struct stat file;
    if (watch->trace_fd >= 0 && fstat(watch->trace_fd, &file) == 0 && file.st_nlink == 0) {
        close(watch->trace_fd);
        watch->trace_fd = -1;
    }
    if (watch->trace_fd < 0)
        watch->trace_fd = procfs_open_trace(watch->pid);
}

/* As a container's first process we also inherit orphans. */
static bool reap(struct watch *watch)
{
    for (pid_t ended; (ended = waitpid(-1, &watch->wait_status, WNOHANG)) > 0;)
        if (ended == watch->pid)
            return true;
    return false;
}

static void wait_for_end(struct watch *watch, const sigset_t *awaited)
{
    int64_t latest_oom_kills = watch->oom_kills;
    for (long wait_ms = LOOK_FIRST_MS; !reap(watch); wait_ms += wait_ms < LOOK_LATEST_MS ? wait_ms / 8 : 0) {
        siginfo_t info;
        const int number = sigtimedwait(awaited, &info, &(struct timespec){wait_ms / 1000, wait_ms % 1000 * 1000000});
        if (number == SIGCHLD)
            continue;
        /* A kill that has been counted may not have ended the JVM yet, so the count is taken up one look late. */
        watch->oom_kills = latest_oom_kills;
        latest_oom_kills = procfs_oom_kills();
        look(watch);
        /* What is typed at the terminal has reached the JVM already. */
        if (number > 0 && (info.si_code != SI_KERNEL || number == SIGHUP))
            kill(watch->pid, number);
    }
}

static Oomen__End describe_end(const struct watch *watch)
{
    Oomen__End end = OOMEN__END__INIT;
    end.has_exited = true;
    end.has_exit_status = end.exited = WIFEXITED(watch->wait_status);
    end.has_signal = !end.exited;
    end.exit_status = WEXITSTATUS(watch->wait_status);
    end.signal = WTERMSIG(watch->wait_status);
    end.has_oom_killed = end.signal == SIGKILL && watch->oom_kills >= 0;
    end.oom_killed = end.has_oom_killed && procfs_oom_kills() > watch->oom_kills;
    return end;
}

static void append_end(int trace_fd, const Oomen__End *end)
{
    const int fd = open(procfs_own_fd(trace_fd).text, O_RDWR | O_CLOEXEC);
    struct recording *recording = recording_adopt(fd, "the trace");
    if (!recording)
        return;
    struct stat file;
    struct trace_writer *writer =
        fstat(fd, &file) == 0 ? trace_writer_new(fd, (uint64_t)file.st_size + SEGMENT_MAX_BYTES) : NULL;
    int error = writer ? trace_writer_resume(writer, recording_reader(recording)) : ENOMEM;
    if (!error)
        error = trace_writer_put_end(writer, recording_end_us(recording), end);
    if (error)
        cli_note("cannot add the JVM's ending to the trace: %s", strerror(error));
    trace_writer_free(writer);
    recording_close(recording);
}

/* On stderr, as stdout belongs to the program that was run. */
static void report_death(const Oomen__End *end, const char *trace_path)
{
    cli_note("the JVM was killed by signal %d (%s)%s", end->signal, strsignal(end->signal),
             end->oom_killed ? ": its cgroup ran out of memory" : "");
    struct recording *recording = trace_path ? recording_open(trace_path) : NULL;
    struct model *model = recording ? recording_load(recording, RECORDING_END) : NULL;
    if (model && report_text(stderr, recording, model, cli_has_colour(stderr)))
        cli_note("the trace is %s", trace_path);
    model_free(model);
    recording_close(recording);
}

static void report_launched(const char *trace_path)
{
    enum trace_status status;
    struct recording *recording = recording_try(trace_path, &status);
    struct model *model = recording ? recording_try_load(recording, RECORDING_END) : NULL;
    if (model)
        survey_print_launched(model, &(struct printer){stderr, cli_has_colour(stderr)});
    model_free(model);
    recording_close(recording);
}

static int run(const struct command *command, int argc, char **argv)
{
    const char *options = "";
    char **program =
        cli_parse(command, argc, argv,
                  (const struct cli_option[]){
                      {"options", 'o', "OPTIONS", "the agent's options, as key=value,key=value", &options}, {0}});
    char agent[PATH_MAX];
    if (!agent_path_find(agent))
        return EXIT_CANNOT;

    sigset_t awaited;
    sigset_t usual;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < sizeof PASSED_SIGNALS / sizeof PASSED_SIGNALS[0]; i++)
        sigaddset(&awaited, PASSED_SIGNALS[i]);
    sigprocmask(SIG_BLOCK, &awaited, &usual);
    signal(SIGCHLD, SIG_DFL);

    struct watch watch = {.trace_fd = -1, .oom_kills = procfs_oom_kills()};
    const int error = start(program, agent, options, &usual, &watch.pid);
    if (error)
        return cli_fail("cannot run %s: %s", program[0], strerror(error));
    wait_for_end(&watch, &awaited);

    const Oomen__End end = describe_end(&watch);
    char trace_path[PATH_MAX];
    const bool has_trace = watch.trace_fd >= 0 && realpath(procfs_own_fd(watch.trace_fd).text, trace_path);
    if (has_trace) {
        append_end(watch.trace_fd, &end);
        report_launched(trace_path);
    }
    if (!end.exited)
        report_death(&end, has_trace ? trace_path : NULL);
    return end.exited ? end.exit_status : SIGNAL_STATUS_BASE + end.signal;
}

const struct command COMMAND_RUN = {
    .name = "run",
    .summary = "Run a JVM under the agent, and report if it is killed",
    .operands = "java [ARGUMENT...]",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .ends_options_at_operand = true,
    .details =
        "Signals and the exit status are passed on. Any other program than java, such as a start script, gets the\n"
        "agent through JAVA_TOOL_OPTIONS.\n",
    .example = "oomen run -o file=app.trace,maxsize=16m java -Xmx512m -jar app.jar",
    .run = run,
};
