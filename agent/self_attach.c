/* The entry point for -Xrunoomen, which HotSpot allows while it is to dump a CDS archive, when it refuses -agentpath.
 *
 * It is called before JVMTI can be had, so a thread waits for that and then attaches the agent from within. */
#include "agent/sinks/log.h"

#include <jvmti.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POLL_US = 1000, PATIENCE_POLLS = 60000 };

struct request {
    JavaVM *vm;
    char options[];
};

/* HotSpot gives out an environment again only once it is live. */
static bool await_jvmti(JavaVM *vm)
{
    for (uint32_t polls = 0; polls < PATIENCE_POLLS; polls++) {
        jvmtiEnv *jvmti = NULL;
        if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK) {
            (*jvmti)->DisposeEnvironment(jvmti);
            return true;
        }
        usleep(POLL_US);
    }
    return false;
}

static void *attach_when_live(void *argument)
{
    struct request *request = argument;
    JavaVM *vm = request->vm;
    JNIEnv *jni = NULL;
    JavaVMAttachArgs thread = {JNI_VERSION_1_6, (char[]){"oomen-loader"}, NULL};
    const bool is_attached = (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, &thread) == JNI_OK;
    if (is_attached && await_jvmti(vm))
        Agent_OnAttach(vm, request->options, NULL);
    else
        log_say("this JVM gave no access to JVMTI, so nothing is recorded");
    if (is_attached)
        (*vm)->DetachCurrentThread(vm);
    free(request);
    return NULL;
}

JNIEXPORT jint JNICALL JVM_OnLoad(JavaVM *vm, char *options, void *reserved);

JNIEXPORT jint JNICALL JVM_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    const size_t length = options ? strlen(options) : 0;
    struct request *request = calloc(1, sizeof *request + length + 1);
    pthread_t thread;
    if (request) {
        request->vm = vm;
        memcpy(request->options, options ? options : "", length);
    }
    if (request && pthread_create(&thread, NULL, attach_when_live, request) == 0) {
        pthread_detach(thread);
    } else {
        free(request);
        log_say("there is no thread to be had, so nothing is recorded");
    }
    return JNI_OK;
}
