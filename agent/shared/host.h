/* The JVM that we are a guest in. Set at load, and never freed: callbacks may come during and after its death. */
#ifndef OOMEN_AGENT_SHARED_HOST_H
#define OOMEN_AGENT_SHARED_HOST_H

#include "agent/shared/options.h"

#include <jvmti.h>
#include <stdatomic.h>
#include <sys/types.h>

struct host {
    jvmtiEnv *jvmti;
    struct options options;
    pid_t pid;
    uint64_t attached_at_us;           /* 0 unless the agent came late */
    _Atomic uint64_t heap_limit_bytes; /* Runtime.maxMemory(), once live */
    _Atomic bool is_live;              /* the JVM has started, and the self-tests have run */
    _Atomic bool is_recording;         /* false while the agent is only inspecting */
    _Atomic bool is_closing;
};

extern struct host host;

bool host_enable(jvmtiEvent event, bool on);

/* True in a child that the JVM or a library has forked, which has our hooks but none of our threads. Any context. */
bool host_is_forked(void);

/* After a JVMTI call that made many local references, of which -Xcheck:jni would complain. */
void host_allow_references(JNIEnv *jni, jint count);

/* Frees what JVMTI handed out. NULL is fine. */
void host_free(void *memory);

#endif
