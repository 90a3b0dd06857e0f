/* Where this installation's liboomen.so is. */
#ifndef OOMEN_COLLECTOR_HOST_AGENT_PATH_H
#define OOMEN_COLLECTOR_HOST_AGENT_PATH_H

#include <limits.h>
#include <stdbool.h>

/* Takes $OOMEN_AGENT, else looks beside this program and in ../lib/oomen. False after one line on stderr. */
bool agent_path_find(char path[PATH_MAX]);

/* Copies the open agent into an open file. False, with errno, on failure. */
bool agent_path_copy(int agent_fd, int copy_fd);

#endif
