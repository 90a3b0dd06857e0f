/* Lines of styled text, for a stream or for the screen, so that a view is drawn once for both. */
#ifndef OOMEN_COLLECTOR_LIVE_CANVAS_H
#define OOMEN_COLLECTOR_LIVE_CANVAS_H

#include <stdbool.h>
#include <stdio.h>

/* The colours are in the order in which both ANSI and curses number them, from 1. */
enum style {
    STYLE_PLAIN,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_BLUE,
    STYLE_MAGENTA,
    STYLE_CYAN,
    STYLE_BOLD,
    STYLE_DIM
};

struct canvas {
    int columns;
    int row; /* lines ended so far */
    void (*put)(struct canvas *canvas, enum style style, const char *text);
    void (*end_line)(struct canvas *canvas);
    FILE *out; /* these two are for a stream */
    bool has_colour;
};

struct canvas canvas_on_stream(FILE *out);

/* The text is made safe for a terminal, whatever the arguments hold. */
void canvas_add(struct canvas *canvas, enum style style, const char *format, ...) __attribute__((format(printf, 3, 4)));
void canvas_repeat(struct canvas *canvas, enum style style, char mark, int count);
void canvas_end_line(struct canvas *canvas);

/* An empty line, then the title, to which more may be added. */
void canvas_heading(struct canvas *canvas, const char *title);

#endif
