/* Names what else is charged to this process's container. No file's name and no argument is ever read. */
#ifndef OOMEN_AGENT_OS_TENANTS_H
#define OOMEN_AGENT_OS_TENANTS_H

#include "proto/names.h"

#include <stdint.h>

/* The mount point of the tmpfs whose use is nearest to that amount. Empty if none is within a factor of two. */
void tenants_name_tmpfs(uint64_t charged_bytes, struct name *mount);

/* The program whose processes, among those listed, have at least half of that anonymous memory. Empty if none has. */
void tenants_name_program(const char *pid_lines, uint64_t charged_bytes, struct name *program);

#endif
