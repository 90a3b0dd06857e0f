/* Other programs, started from a test: any command line, and the oomen program with its JSON. */
#ifndef OOMEN_TESTS_SUPPORT_PROCESS_H
#define OOMEN_TESTS_SUPPORT_PROCESS_H

#include "tests/support/harness.h"

#include <jansson.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/types.h>

#define OOMEN_PATH BUILD_DIR "/oomen"
#define AGENT_PATH BUILD_DIR "/liboomen.so"

struct process {
    pid_t pid;
    int stdin_fd;
    const char *command;
    const char *out_path;
    const char *err_path;
    double began_s;
    bool has_ended; /* then the rest is set */
    int status;     /* the exit status, or 128 and the signal */
    const char *out;
    const char *err;
    double seconds;
    struct rusage usage;
};

/* Starts a bash command line. Begin its last command with `exec` if the pid must be that command's. */
struct process *process_start(const char *command);

/* What it has written so far. */
const char *process_out(const struct process *process);
const char *process_err(const struct process *process);

/* Waits for the text on stdout or stderr. Fails if the process ends without it. */
void process_wait_for(struct process *process, const char *text);

/* Writes a line to its stdin. */
void process_send(const struct process *process, const char *line);

bool process_has_ended(struct process *process);

/* Closes its stdin and waits for its end. process_kill sends a signal first. Both return the process. */
struct process *process_finish(struct process *process);
struct process *process_kill(struct process *process, int signal_number);

/* As process_finish, with another deadline than PATIENCE_S. False if it had to be killed. */
bool process_finish_within(struct process *process, double seconds);

/* process_start, then process_finish. process_must also fails unless the status is 0. */
struct process *process_run(const char *command);
struct process *process_must(const char *command);

/* True if the program is on the PATH. */
bool has_program(const char *name);

/* Runs oomen with arguments as bash reads them. */
struct process *oomen_start(const char *arguments);
struct process *oomen(const char *arguments);

/* As oomen(), which must succeed and print one JSON value. */
json_t *oomen_json(const char *arguments);

/* The value at a path such as "verdict.suspects.0.class", or NULL. The typed forms fail when there is none. */
json_t *json_at(const json_t *root, const char *path);
const char *json_text_at(const json_t *root, const char *path);
double json_number_at(const json_t *root, const char *path);

#endif
