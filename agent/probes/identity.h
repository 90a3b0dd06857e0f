/* Who this JVM is: its names, its memory flags and its object format. No argument is recorded, and no property
 * but what gives the service its name. */
#ifndef OOMEN_AGENT_PROBES_IDENTITY_H
#define OOMEN_AGENT_PROBES_IDENTITY_H

#include "agent/os/notes.h"
#include "agent/shared/options.h"
#include "proto/identity_limits.h"
#include "proto/names.h"
#include "proto/oomen.pb-c.h"

enum { IDENTITY_FLAGS_MAX = 48, IDENTITY_FLAG_BYTES = 64 };

/* The message and what it points to. */
struct identity {
    Oomen__Jvm jvm;
    Oomen__CollectorTraits traits;
    struct name host_name, trace_path;
    char *notes[NOTES_MAX], *flags[IDENTITY_FLAGS_MAX];
    Oomen__Label label_messages[LABELS_MAX], *labels[LABELS_MAX];
    struct name label_values[LABELS_MAX];
    Oomen__Expectation expectation_messages[EXPECTATIONS_MAX], *expectations[EXPECTATIONS_MAX];
    char flag_texts[IDENTITY_FLAGS_MAX][IDENTITY_FLAG_BYTES];
};

/* At load, while JVMTI may be called. */
void identity_learn(void);

/* Any thread. The path is "" if there is no trace file. */
Oomen__Jvm *identity_read(struct identity *identity, const char *trace_path);

#endif
