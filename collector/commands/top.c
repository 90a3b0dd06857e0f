#include "collector/commands/commands.h"
#include "collector/live/feed.h"
#include "collector/live/panels.h"
#include "collector/live/screen.h"

#include <signal.h>

enum { REFRESH_MS = 1000 };

static void describe(const struct feed_state *state, char *status, size_t size_bytes)
{
    struct text text = text_in(status, size_bytes);
    text_add(&text, " %s", !state->model ? state->problem : state->is_live ? "live" : "not running");
    if (state->count > 1 && state->position < state->count)
        text_add(&text, "   JVM %zu of %zu", state->position + 1, state->count);
    text_add(&text, "   %sup/down: scroll   q: quit", state->count > 1 ? "left/right: other JVMs   " : "");
}

static void watch(struct feed *feed, struct feed_state state)
{
    for (;;) {
        char status[2 * sizeof state.problem];
        describe(&state, status, sizeof status);
        const int key = screen_show(state.model, status, REFRESH_MS);
        model_free(state.model);
        if (key == SCREEN_QUIT)
            return;
        state = feed_read(feed, (key == SCREEN_RIGHT) - (key == SCREEN_LEFT));
    }
}

static int top(const struct command *command, int argc, char **argv)
{
    const char *token_file = NULL;
    const struct cli_option options[] = {{"token-file", 0, "FILE", "the collector's token", &token_file}, {0}};
    const char *source = cli_parse(command, argc, argv, options)[0];
    struct token token = {0};
    const char *why = token_file ? token_read(token_file, &token) : NULL;
    if (why)
        return cli_fail("cannot read the token in %s: %s", token_file, why);
    struct feed *feed = feed_new(source, &token);
    if (!feed)
        return cli_fail("out of memory");

    signal(SIGPIPE, SIG_IGN);
    const struct feed_state first = feed_read(feed, 0);
    if (first.model && screen_open()) {
        watch(feed, first);
        screen_close();
    } else if (first.model) {
        signal(SIGPIPE, SIG_DFL);
        struct canvas canvas = canvas_on_stream(stdout);
        panels_draw(&canvas, first.model);
        model_free(first.model);
    }
    feed_free(feed);
    return first.model ? EXIT_DONE : cli_fail("%s", first.problem);
}

const struct command COMMAND_TOP = {
    .name = "top",
    .summary = "Watch a JVM's memory areas, live",
    .operands = "[TRACE | PID | URL]",
    .max_operands = 1,
    .details =
        "With no argument it shows the JVMs on this machine that are writing a trace, and with a collector's URL\n"
        "those connected to it, worst first. Without a terminal it prints the view once.\n",
    .example = "oomen top http://127.0.0.1:9464",
    .run = top,
};
