/* What only Java objects know: the heap's limit, direct and mapped buffers, and the finalizer backlog.
 *
 * They are read from static fields through JNI. No class is loaded, initialised or kept alive for this: one that the
 * application has not initialised has nothing to count. */
#ifndef OOMEN_AGENT_PROBES_BUFFERS_H
#define OOMEN_AGENT_PROBES_BUFFERS_H

#include <jni.h>
#include <stdint.h>

/* Each figure may be UNKNOWN. */
struct buffer_usage {
    uint64_t direct_bytes, direct_limit_bytes; /* the JDK's or Netty's own accounts, whichever is fuller */
    uint64_t direct_count, mapped_bytes, finalizer_backlog;
    uint64_t heap_used_bytes, heap_committed_bytes; /* only where the spaces cannot be read */
    uint64_t mapped_count;                          /* never UNKNOWN */
    uint64_t all_direct_bytes;                      /* both accounts; never UNKNOWN */
};

/* Once live. Sets the host's heap limit. */
void buffers_open(JNIEnv *jni);

/* Offers a class that has been loaded. Any Java thread. */
void buffers_note_class(JNIEnv *jni, jclass loaded, const char *signature);

/* Reads the fields. Any Java thread; it allocates nothing on the heap. */
void buffers_poll(JNIEnv *jni);

/* The same without the heap's figures, which take a call into Java: for a failing thread. */
void buffers_poll_fields(JNIEnv *jni);

/* As last polled. Any thread. */
struct buffer_usage buffers_read(void);

#endif
