#include "agent/host.h"

#include <stddef.h>

struct host host;

bool host_enable(jvmtiEvent event, bool on)
{
    return (*host.jvmti)->SetEventNotificationMode(host.jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL) ==
           JVMTI_ERROR_NONE;
}

void host_free(void *memory)
{
    if (memory)
        (*host.jvmti)->Deallocate(host.jvmti, memory);
}
