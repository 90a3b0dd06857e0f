/* Tells the frames that last as long as their thread from those that are a piece of work. */
#ifndef OOMEN_GRAPH_TENURE_H
#define OOMEN_GRAPH_TENURE_H

#include "proto/names.h"

/* No more than this many of a thread's frames only start it. */
enum { OLDEST_FRAMES = 8 };

static inline bool tenure_only_starts_thread(struct raw_text method_name)
{
    return raw_text_equals(method_name, raw_text_of("main")) || raw_text_equals(method_name, raw_text_of("run")) ||
           raw_text_equals(method_name, raw_text_of("runWith")) || raw_text_starts_with(method_name, "lambda$");
}

#endif
