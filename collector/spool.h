/* Makes a gzip file, a pipe or standard input into a plain file, which a trace must be to be read at any moment.
 *
 * The copy has no name, and is in $TMPDIR or /tmp, or in memory where that is closed. Input that does not start like a
 * trace is given up after its first megabyte. */
#ifndef OOMEN_COLLECTOR_SPOOL_H
#define OOMEN_COLLECTOR_SPOOL_H

#include "proto/trace_reader.h"

struct spool {
    int fd;                   /* the caller's to close; -1 on failure */
    enum trace_status status; /* with errno, if TRACE_UNREADABLE */
    bool is_cut;              /* the gzip stream broke off or was damaged, and the file has what came before */
};

/* A plain file is opened as it is. "-" is standard input, which may be asked for again. */
struct spool spool_open(const char *path);

/* A new file of the same kind as the copies; -1 on failure. */
int spool_open_nameless(void);

/* What to call the path in a message. */
const char *spool_name(const char *path);

#endif
