/* The commands of the oomen program, one to a file. collector/main.c lists them. */
#ifndef OOMEN_COLLECTOR_COMMANDS_COMMANDS_H
#define OOMEN_COLLECTOR_COMMANDS_COMMANDS_H

#include "collector/cli.h"

extern const struct command COMMAND_RUN;
extern const struct command COMMAND_ATTACH;
extern const struct command COMMAND_INSPECT;
extern const struct command COMMAND_COLLECT;
extern const struct command COMMAND_REPORT;
extern const struct command COMMAND_REPLAY;
extern const struct command COMMAND_TOP;
extern const struct command COMMAND_COPY_AGENT;
extern const struct command COMMAND_DIFF;
extern const struct command COMMAND_EXPORT;

#endif
