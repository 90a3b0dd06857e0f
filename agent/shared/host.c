#include "agent/shared/host.h"

#include <stddef.h>
#include <unistd.h>

struct host host;

bool host_enable(jvmtiEvent event, bool on)
{
    return (*host.jvmti)->SetEventNotificationMode(host.jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL) ==
           JVMTI_ERROR_NONE;
}

bool host_is_forked(void)
{
    return getpid() != host.pid;
}

void host_allow_references(JNIEnv *jni, jint count)
{
    enum { SPARE = 16 };
    (*jni)->EnsureLocalCapacity(jni, count + SPARE);
    (*jni)->ExceptionClear(jni);
}

void host_free(void *memory)
{
    if (memory)
        (*host.jvmti)->Deallocate(host.jvmti, memory);
}
