#include "collector/live/canvas.h"

#include "collector/cli.h"
#include "model/model.h"

#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>

enum { USUAL_COLUMNS = 100, PIECE_BYTES = 1024 };

static void put_on_stream(struct canvas *canvas, enum style style, const char *text)
{
    const int code = style == STYLE_BOLD ? 1 : style == STYLE_DIM ? 2 : 30 + (int)style;
    if (canvas->has_colour && style != STYLE_PLAIN)
        fprintf(canvas->out, "\033[%dm%s\033[0m", code, text);
    else
        fputs(text, canvas->out);
}

static void end_line_on_stream(struct canvas *canvas)
{
    fputc('\n', canvas->out);
}

struct canvas canvas_on_stream(FILE *out)
{
    struct winsize window;
    const bool has_size = ioctl(fileno(out), TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    return (struct canvas){.columns = has_size ? window.ws_col : USUAL_COLUMNS,
                           .put = put_on_stream,
                           .end_line = end_line_on_stream,
                           .out = out,
                           .has_colour = cli_has_colour(out)};
}

void canvas_add(struct canvas *canvas, enum style style, const char *format, ...)
{
    char raw[PIECE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    canvas->put(canvas, style, text_safe(raw).text);
}

void canvas_repeat(struct canvas *canvas, enum style style, char mark, int count)
{
    char marks[PIECE_BYTES] = {0};
    if (count > 0)
        canvas->put(canvas, style, memset(marks, mark, count < PIECE_BYTES ? (size_t)count : PIECE_BYTES - 1));
}

void canvas_end_line(struct canvas *canvas)
{
    canvas->end_line(canvas);
    canvas->row++;
}

void canvas_heading(struct canvas *canvas, const char *title)
{
    canvas_end_line(canvas);
    canvas_add(canvas, STYLE_BOLD, "%s", title);
}
