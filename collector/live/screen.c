#include "collector/live/screen.h"

#include "collector/cli.h"
#include "collector/live/panels.h"

#include <locale.h>
#include <ncurses.h>
#include <poll.h>
#include <unistd.h>

static SCREEN *terminal;
static bool is_coloured;
static int first_row;
static bool is_line_full;

bool screen_open(void)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return false;
    setlocale(LC_CTYPE, "C.UTF-8"); /* as all our text is, also in a container that sets no locale */
    if (!(terminal = newterm(NULL, stdout, stdin)))
        return false;
    if (!tigetstr("cup")) {
        screen_close();
        return false;
    }
    cbreak();
    noecho();
    keypad(stdscr, true);
    curs_set(0);
    is_coloured = cli_has_colour(stdout) && start_color() == OK && use_default_colors() == OK;
    for (short colour = STYLE_RED; is_coloured && colour <= STYLE_CYAN; colour++)
        init_pair(colour, colour, -1);
    return true;
}

void screen_close(void)
{
    endwin();
    delscreen(terminal);
}

static bool is_visible(int row)
{
    return row >= first_row && row - first_row < LINES - 1;
}

static void put_on_screen(struct canvas *canvas, enum style style, const char *text)
{
    if (!is_visible(canvas->row) || is_line_full)
        return;
    attrset(style == STYLE_BOLD ? A_BOLD : style == STYLE_DIM ? A_DIM : is_coloured ? COLOR_PAIR(style) : A_NORMAL);
    addstr(text);
    is_line_full = getcury(stdscr) != canvas->row - first_row;
}

/* Also wipes what a long line has spilt onto the rows below it. */
static void end_line_on_screen(struct canvas *canvas)
{
    is_line_full = false;
    if (canvas->row + 1 >= first_row && move(canvas->row + 1 - first_row, 0) == OK)
        clrtobot();
}

/* Returns the number of rows in the whole view. */
static int draw(const struct model *model, const char *status)
{
    struct canvas canvas = {.put = put_on_screen, .end_line = end_line_on_screen};
    canvas.columns = COLS;
    erase();
    if (model)
        panels_draw(&canvas, model);
    attrset(A_REVERSE);
    mvhline(LINES - 1, 0, ' ' | A_REVERSE, COLS);
    mvaddnstr(LINES - 1, 0, text_safe(status).text, COLS - 1);
    attrset(A_NORMAL);
    refresh();
    return canvas.row;
}

static int rows_to_scroll(int key)
{
    switch (key) {
    case KEY_DOWN:
    case 'j':
        return 1;
    case KEY_UP:
    case 'k':
        return -1;
    case KEY_NPAGE:
        return LINES - 2;
    case KEY_PPAGE:
        return 2 - LINES;
    default:
        return 0;
    }
}

static bool has_hung_up(void)
{
    struct pollfd input = {.fd = STDIN_FILENO};
    return poll(&input, 1, 0) == 1;
}

int screen_show(const struct model *model, const char *status, int wait_ms)
{
    const uint64_t deadline_ms = cli_now_ms() + (uint64_t)wait_ms;
    for (uint64_t now_ms = cli_now_ms(); now_ms < deadline_ms; now_ms = cli_now_ms()) {
        const int last_first_row = draw(model, status) - (LINES - 1);
        timeout((int)(deadline_ms - now_ms));
        const int key = getch();
        if (key == 'q' || key == 'Q' || has_hung_up())
            return SCREEN_QUIT;
        if (key == KEY_LEFT || key == KEY_RIGHT)
            return key == KEY_LEFT ? SCREEN_LEFT : SCREEN_RIGHT;
        if (key == ERR || (key != KEY_RESIZE && rows_to_scroll(key) == 0))
            return key == ERR ? SCREEN_NO_KEY : key;
        first_row += rows_to_scroll(key);
        first_row = first_row > last_first_row ? last_first_row : first_row;
        first_row = first_row < 0 ? 0 : first_row;
    }
    return SCREEN_NO_KEY;
}
