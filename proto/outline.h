/* How the agent passes a live heap's objects and references to `oomen inspect`, which finds the dominators.
 *
 * oomen makes a file beside the agent's reply, and both map it. The walker writes records into that ring as it goes,
 * and oomen drains it, so that the JVM holds no more of the outline than this. Both run on one machine, so words are in
 * its own order. A record is a word with its kind and its length in words, and then the words that its kind lists.
 * Texts come last, each with a terminator. */
#ifndef OOMEN_PROTO_OUTLINE_H
#define OOMEN_PROTO_OUTLINE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define OUTLINE_SUFFIX ".outline"

enum {
    OUTLINE_VERSION = 1,
    OUTLINE_RING_WORDS = 1 << 18,
    OUTLINE_RECORD_WORDS = 1 << 10, /* the most, with its first word */
    OUTLINE_KIND_BITS = 8,
};

enum outline_kind {
    OUTLINE_CLASS =
        1,          /* role, is_collection, is_part, base and element bytes; its name. Numbered from 1 as they come */
    OUTLINE_FIELD,  /* the name of the latest class's next reference; a referent is last */
    OUTLINE_OBJECT, /* address; class << 32 | an array's length or a size that varies; the class's own object if it can
                       be unloaded; its references */
    OUTLINE_ELEMENTS, /* the next of the latest array's references */
    OUTLINE_STATIC,   /* the value of a static field of the class whose own object comes next; its name */
    OUTLINE_MOVED,    /* an address, and the one that a collection has moved the object to */
    OUTLINE_ROOT,     /* address, RootKind, Tenure; its name */
    OUTLINE_TEXT,     /* the address of a String; its text. Only if texts are wanted */
};

/* Positions count words since the ring was made. */
struct outline_ring {
    /* oomen's. */
    uint32_t version;
    uint32_t wants_texts;
    _Atomic uint32_t is_refused; /* it has no room for more */
    _Atomic uint64_t read;

    /* The agent's. A spoiled walk is taken again, and its outline starts anew. */
    _Atomic uint64_t written, start;
    _Atomic uint32_t is_whole;
    uint32_t alignment_bytes, reference_bytes;

    uint64_t words[OUTLINE_RING_WORDS];
};

#endif
