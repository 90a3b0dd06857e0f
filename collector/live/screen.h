/* The whole terminal, on ncurses: a view that scrolls, above a line of status. There is only one. */
#ifndef OOMEN_COLLECTOR_LIVE_SCREEN_H
#define OOMEN_COLLECTOR_LIVE_SCREEN_H

#include "model/model.h"

enum { SCREEN_NO_KEY = 0, SCREEN_QUIT = -1, SCREEN_LEFT = -2, SCREEN_RIGHT = -3 };

/* False, saying nothing, if stdin and stdout are not a terminal that can be driven. */
bool screen_open(void);
void screen_close(void);

/* Draws the model, which may be NULL, and waits for up to wait_ms. Scrolling is dealt with here; any other key ends the
 * wait, and is returned as its character or one of the above. */
int screen_show(const struct model *model, const char *status, int wait_ms);

#endif
