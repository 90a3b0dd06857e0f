/* A JNI library that holds on to things, for tests/java/Holders.java and Failures.java. */
#include <jni.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

JNIEXPORT void JNICALL Java_Holders_keepGlobally(JNIEnv *jni, jclass unused, jobject object)
{
    (void)unused;
    (*jni)->NewGlobalRef(jni, object);
}

static void *volatile last_block;

__attribute__((noinline)) static void forget_frame_buffer(size_t size_bytes)
{
    last_block = malloc(size_bytes);
    memset(last_block, 1, size_bytes);
    __asm__ volatile("" ::: "memory"); /* so that this frame is not lost to a tail call */
}

__attribute__((noinline)) static void use_scratch_buffer(size_t size_bytes)
{
    last_block = calloc(1, size_bytes);
    free(last_block);
}

static void *use_scratch_on_small_stack(void *size_bytes)
{
    use_scratch_buffer((size_t)size_bytes);
    return NULL;
}

/* Scratch memory is also used on the smallest stack that a thread can have, where the agent has no room to work. */
JNIEXPORT void JNICALL Java_Failures_decodeFrame(JNIEnv *jni, jclass unused, jint size_bytes)
{
    (void)jni;
    (void)unused;
    forget_frame_buffer((size_t)size_bytes);
    use_scratch_buffer(4 * (size_t)size_bytes);
    pthread_attr_t small;
    pthread_t helper;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 16384);
    if (pthread_create(&helper, &small, use_scratch_on_small_stack, (void *)(size_t)size_bytes) == 0)
        pthread_join(helper, NULL);
    pthread_attr_destroy(&small);
    last_block = NULL;
}

/* For the benchmark: pairs of malloc and free that are too small to be sampled often. */
JNIEXPORT void JNICALL Java_MallocLoop_pairs(JNIEnv *jni, jclass unused, jint count)
{
    (void)jni;
    (void)unused;
    for (jint i = 0; i < count; i++) {
        last_block = malloc(32);
        free(last_block);
    }
}
