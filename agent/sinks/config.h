/* What the user asked of the sinks. */
#ifndef OOMEN_AGENT_SINKS_CONFIG_H
#define OOMEN_AGENT_SINKS_CONFIG_H

#include "proto/segment.h"

struct sinks_config {
    const char *file;       /* with %p and %t still in it; NULL for no file */
    const char *collector;  /* unix:PATH or HOST:PORT; NULL for none */
    const char *token_file; /* NULL for none */
    uint64_t maxsize_bytes;
    uint64_t start_epoch_ms;
    bool file_is_default; /* the user did not name it */
};

#endif
