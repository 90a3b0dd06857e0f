/* A JNI library that calls malloc where a careless hook would deadlock, for tests/java/Extremes.java. */
#include <dlfcn.h>
#include <jni.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SURELY_SAMPLED_BYTES = 64 << 20, HEAD_START_US = 200000, POLL_US = 10000 };

static void *volatile last_block;

static void *imported_malloc(void)
{
    return (void *)malloc;
}

static void await_hooks(void)
{
    void *(*volatile read_import_slot)(void) = imported_malloc;
    while (read_import_slot() == dlsym(RTLD_DEFAULT, "malloc"))
        usleep(POLL_US);
}

static void *take_block(void *unused)
{
    void *block = last_block = malloc(SURELY_SAMPLED_BYTES);
    free(block);
    return unused;
}

static int race_for_block(struct dl_phdr_info *library, size_t size_bytes, void *rival)
{
    (void)library;
    (void)size_bytes;
    if (pthread_create(rival, NULL, take_block, NULL) != 0)
        abort();
    usleep(HEAD_START_US);
    take_block(NULL);
    return 1;
}

JNIEXPORT void JNICALL Java_Extremes_mallocUnderLoaderLock(JNIEnv *jni, jclass unused)
{
    (void)jni;
    (void)unused;
    pthread_t rival;
    await_hooks();
    dl_iterate_phdr(race_for_block, &rival);
    pthread_join(rival, NULL);
}

static void *fork_for_block(void *unused)
{
    const pid_t child = fork();
    if (child == 0) {
        take_block(NULL);
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    if (waitpid(child, &status, 0) != child || status != 0)
        abort();
    return unused;
}

static int fork_on_another_thread(struct dl_phdr_info *library, size_t size_bytes, void *unused)
{
    (void)library;
    (void)size_bytes;
    pthread_t forker;
    if (pthread_create(&forker, NULL, fork_for_block, unused) != 0)
        abort();
    pthread_join(forker, NULL);
    return 1;
}

JNIEXPORT void JNICALL Java_Extremes_mallocInForkedChild(JNIEnv *jni, jclass unused)
{
    (void)jni;
    (void)unused;
    await_hooks();
    dl_iterate_phdr(fork_on_another_thread, NULL);
}
