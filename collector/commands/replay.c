#include "collector/commands/commands.h"
#include "collector/json.h"
#include "collector/live/areas_json.h"
#include "collector/live/panels.h"
#include "collector/live/screen.h"
#include "collector/output.h"
#include "collector/recording.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    SCREEN_FRAME_MS = 100,
    STREAM_FRAME_MS = 250,
    WHOLE_RUN_S = 30, /* a longer run is sped up to take this long, unless a speed is given */
    SEEK_STEPS = 20,
};

static const double MIN_SPEED = 1e-3;
static const double MAX_SPEED = 1e9;

struct playback {
    struct recording *recording;
    double at_us;
    double end_us;
    double speed;
};

static int print_model(struct model *model, bool wants_json, bool is_indented)
{
    if (!model)
        return EXIT_CANNOT;
    struct canvas canvas = canvas_on_stream(stdout);
    if (!wants_json)
        panels_draw(&canvas, model);
    const bool is_written = !wants_json || json_print(stdout, areas_json(model), is_indented);
    model_free(model);
    return output_close(stdout, NULL, is_written);
}

static void move_by(struct playback *playback, double distance_us)
{
    playback->at_us = fmax(0, fmin(playback->end_us, playback->at_us + distance_us));
}

static uint64_t position_us(const struct playback *playback)
{
    return playback->at_us < playback->end_us ? (uint64_t)playback->at_us : RECORDING_END;
}

/* One view after another, or one line of JSON after another, leaving out those in which nothing is new. */
static int play_on_stream(struct playback *playback, bool wants_json)
{
    uint64_t shown_us = RECORDING_END;
    for (;; usleep(STREAM_FRAME_MS * 1000)) {
        const bool is_last = position_us(playback) == RECORDING_END;
        struct model *model = recording_load(playback->recording, position_us(playback));
        if (!model)
            return EXIT_CANNOT;
        if (model_now_us(model) == shown_us) {
            model_free(model);
        } else {
            if (shown_us != RECORDING_END && !wants_json)
                putchar('\n');
            shown_us = model_now_us(model);
            if (print_model(model, wants_json, false) != EXIT_DONE)
                return EXIT_CANNOT;
        }
        if (is_last)
            return EXIT_DONE;
        move_by(playback, playback->speed * STREAM_FRAME_MS * 1000);
    }
}

/* Returns where it stopped: at the end, or where the user left. */
static uint64_t play_on_screen(struct playback *playback)
{
    bool is_paused = false;
    while (is_paused || position_us(playback) != RECORDING_END) {
        char status[160];
        snprintf(status, sizeof status, " %s of %s  %.3gx   space: %s  left/right: seek  +/-: speed  q: quit",
                 text_duration(playback->at_us / 1e6).text, text_duration(playback->end_us / 1e6).text, playback->speed,
                 is_paused ? "play" : "pause");
        const uint64_t began_ms = cli_now_ms();
        struct model *model = recording_try_load(playback->recording, position_us(playback));
        const int key = screen_show(model, status, SCREEN_FRAME_MS);
        model_free(model);
        if (key == SCREEN_QUIT)
            break;
        is_paused ^= key == ' ';
        if (key == '+' || key == '=' || key == '-')
            playback->speed = fmax(MIN_SPEED, fmin(MAX_SPEED, playback->speed * (key == '-' ? 0.5 : 2)));
        move_by(playback, ((key == SCREEN_RIGHT) - (key == SCREEN_LEFT)) * playback->end_us / SEEK_STEPS);
        if (!is_paused)
            move_by(playback, playback->speed * (double)(cli_now_ms() - began_ms) * 1000);
    }
    return position_us(playback);
}

/* speed is 0 when none was asked for: then only a screen is played on, and a stream gets the end. */
static int play(struct recording *recording, struct moment from, double speed, bool wants_json)
{
    uint64_t from_us;
    struct model *check = recording_load(recording, RECORDING_END);
    const bool is_sound = check && recording_resolve(recording, from, &from_us);
    model_free(check);
    if (!is_sound)
        return EXIT_CANNOT;
    struct playback playback = {recording, 0, (double)recording_end_us(recording), speed};
    move_by(&playback, (double)from_us);
    uint64_t last_us = RECORDING_END;
    if (!wants_json && screen_open()) {
        if (speed == 0)
            playback.speed = fmax(1, playback.end_us / 1e6 / WHOLE_RUN_S);
        last_us = play_on_screen(&playback);
        screen_close();
    } else if (speed > 0) {
        return play_on_stream(&playback, wants_json);
    }
    return print_model(recording_load(recording, last_us), wants_json, true);
}

static bool parse_speed(const char *text, double *speed)
{
    char *rest;
    *speed = strtod(text, &rest);
    return (!*rest || strcasecmp(rest, "x") == 0) && *speed >= MIN_SPEED && *speed <= MAX_SPEED;
}

static int replay(const struct command *command, int argc, char **argv)
{
    const char *at = NULL;
    const char *speed_text = NULL;
    bool wants_json = false;
    const struct cli_option options[] = {
        {"at", 0, "TIME", "show this one moment; with --speed, start there", &at},
        {"speed", 0, "N", "play through, N times as fast as it happened", &speed_text},
        {"json", 0, NULL, "print JSON; with --speed, one line for each moment", NULL, &wants_json},
        {0},
    };
    const char *path = cli_parse(command, argc, argv, options)[0];
    const struct moment moment = at ? moment_from_option(command, at) : (struct moment){MOMENT_AFTER_START, 0};
    double speed = 0;
    if (speed_text && !parse_speed(speed_text, &speed))
        return cli_misuse(command, "--speed %s is not a number from 0.001 up, such as 10", speed_text);

    struct recording *recording = recording_open(path);
    if (!recording)
        return EXIT_CANNOT;
    const int status = at && !speed_text ? print_model(recording_load_moment(recording, moment), wants_json, true)
                                         : play(recording, moment, speed, wants_json);
    if (status == EXIT_DONE)
        recording_say_notes(recording);
    recording_close(recording);
    return status;
}

const struct command COMMAND_REPLAY = {
    .name = "replay",
    .summary = "Show the JVM's memory areas, played through or at one moment",
    .operands = "TRACE",
    .min_operands = 1,
    .max_operands = 1,
    .details = "With no option it plays the whole run on a terminal, in at most 30 s, and elsewhere prints the "
               "end.\n" MOMENT_HELP,
    .example = "oomen replay app.trace --at -30s",
    .run = replay,
};
