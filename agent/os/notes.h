/* What the agent has turned off and why, for the report. Any thread, but not a signal handler or the helper process. */
#ifndef OOMEN_AGENT_OS_NOTES_H
#define OOMEN_AGENT_OS_NOTES_H

#include <stddef.h>

enum { NOTES_MAX = 16 };

/* A note that is already there, or past NOTES_MAX, is left out. */
void notes_add(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Lends the notes, which never change, and returns their number. */
size_t notes_list(char *notes[NOTES_MAX]);

#endif
