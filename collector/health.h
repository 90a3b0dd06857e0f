/* What a trace lacks, in numbers and in words for the user. */
#ifndef OOMEN_COLLECTOR_HEALTH_H
#define OOMEN_COLLECTOR_HEALTH_H

#include "proto/trace_reader.h"

enum { HEALTH_MAX_NOTES = 4, HEALTH_NOTE_BYTES = 160 };

struct recording_health {
    uint64_t dropped;  /* segments lost or damaged; add it to model_dropped */
    uint64_t thinned;  /* segments given up to stay under maxsize, which is no fault */
    bool is_damaged;   /* bytes in it were changed */
    bool is_torn;      /* it ends within a record, so how the run ended is missing */
    size_t note_count; /* 0 for a sound trace */
    char notes[HEALTH_MAX_NOTES][HEALTH_NOTE_BYTES];
};

/* Checks every checksum in the file. Of refused records, it knows those that the reader has met. */
struct recording_health health_check(struct trace_reader *reader, bool is_live);

#endif
