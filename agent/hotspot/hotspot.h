/* Which of HotSpot's internals the agent may use.
 *
 * Each part must find its fields and then prove itself against JVMTI's answers, in the sibling, where a wrong offset
 * does no harm. A part that fails stays off, with a note for the report. On an unknown JDK all of them stay off. */
#ifndef OOMEN_AGENT_HOTSPOT_HOTSPOT_H
#define OOMEN_AGENT_HOTSPOT_HOTSPOT_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

enum hotspot_part {
    HOTSPOT_TABLES = 1 << 0,   /* flags, counters, symbols and import hooks */
    HOTSPOT_METADATA = 1 << 1, /* classes, methods, fields and threads */
    HOTSPOT_SPACES = 1 << 2,   /* the heap's spaces and regions */
    HOTSPOT_OBJECTS = 1 << 3,  /* handles, headers and references */
    HOTSPOT_CODE = 1 << 4,     /* the code cache */
    HOTSPOT_FRAMES = 1 << 5,   /* stack frames */
};

/* The native methods behind Unsafe's memory. */
struct unsafe_names {
    const char *class_name, *allocate, *reallocate;
};

/* How the supported JDKs differ in what their tables do not say. */
struct jdk_traits {
    uint32_t feature;
    int32_t bcp_slot;              /* words from an interpreted frame's pointer */
    int32_t locals_slot;           /* likewise */
    bool locals_are_relative;      /* that slot holds words from the frame pointer, not an address */
    uint32_t stream_excess;        /* added to each byte of a compressed stream, so that none is zero */
    bool blob_fields_are_pointers; /* a blob's parts are given by address, not by offset */
    bool handles_are_indirect;     /* a class's mirror is behind a handle */
    bool thread_is_indirect;       /* so is a thread's object */
    bool locks_displace_headers;   /* unless a flag says otherwise */
    bool has_mem_allocator;        /* a failed request is described by an object on the native stack */
    uint32_t allocator_skip_bytes; /* between that object's vtable and its thread */
    const struct unsafe_names *unsafe;
    uint32_t string_count_offset; /* in the string table; 0 where the count is a variable of its own */
};

/* Set by hotspot_open. */
extern struct jdk_traits jdk;

/* At load: opens the tables. */
void hotspot_open(jvmtiEnv *jvmti);

/* Once the JVM is live, on a Java thread: brings up the other parts. */
void hotspot_prove(jvmtiEnv *jvmti, JNIEnv *jni);

/* True if all of these parts are on. Any context. */
bool hotspot_has(uint32_t parts);

/* False where time spent in VMDeath can hang the JVM. JDK 8's G1 has stopped its marking thread by then. If daemon
 * threads allocate enough to start a cycle, the pause after that waits for it for ever. */
bool hotspot_may_linger_in_death(void);

/* For a part that is found out later. */
void hotspot_distrust(enum hotspot_part part, const char *why);

#endif
