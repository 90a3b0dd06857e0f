/* Keeps request data out of threads' names, to which servers add URLs, users and queries.
 *
 * A name's pattern is its first word, the words that thread pools commonly use, and the punctuation between them. A
 * number becomes N and any other word *, so "http-nio-8080-exec-7 GET /cart?id=5" gives "http-nio-N-exec-N *". Every
 * name goes through thread_name_screen before it is kept. Safe in any context. */
#ifndef OOMEN_PROTO_THREAD_NAMES_H
#define OOMEN_PROTO_THREAD_NAMES_H

#include "proto/names.h"

/* For threadnames=full. */
void thread_names_keep_full(bool keeps_full);

/* Replaces a thread's name by its pattern, unless full names are kept. */
void thread_name_screen(struct name *name);

#endif
