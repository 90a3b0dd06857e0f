/* Chooses and claims the trace's file, without harming another JVM's trace or any file that is not a trace. */
#ifndef OOMEN_AGENT_SINKS_TRACE_NAME_H
#define OOMEN_AGENT_SINKS_TRACE_NAME_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum { TRACE_EARLIER_KEPT = 20 };

/* Makes an absolute path of the pattern, with %p, %t and %% replaced. A directory gets the default name inside it.
 * False if the path is too long. */
bool trace_name_expand(const char *pattern, uint64_t start_epoch_ms, char path[PATH_MAX]);

/* Opens an empty file at the wanted path, locked for as long as it is open, and sets path to its name. An earlier
 * trace there is renamed to PATH.0, PATH.1 and so on. If another JVM is writing there, the pid is added to the name.
 * So it is if the file is not a trace, which also sets *is_foreign. Returns the descriptor, or -1 with *why set. */
int trace_name_claim(const char *wanted, char path[PATH_MAX], bool *is_foreign, const char **why);

#endif
