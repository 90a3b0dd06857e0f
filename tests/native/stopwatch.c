/* An agent that times the JVMTI callbacks of the agent that is loaded after it, whichever that is, and prints at exit:
 *
 *   samples=     allocation samples in the second half of the run
 *   sample_ns=   their mean time in the callback, leaving out those over 1 ms, which waited for a pause
 *   pause_ns=    the mean time in the two GC callbacks of one pause
 *   threads_ppm= the CPU time of oomen's own threads, as a share of the whole run
 *
 * It also lets Rounds.java switch that agent's sampling off and on. */
#include <dirent.h>
#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { SLICE_NS = 100 * 1000 * 1000, SLICES = 1024, LONGEST_NS = 1000 * 1000, PAGE_BYTES = 4096 };

static jvmtiError(JNICALL *set_callbacks)(jvmtiEnv *, const jvmtiEventCallbacks *, jint);
static jvmtiError(JNICALL *set_interval)(jvmtiEnv *, jint);
static jvmtiEnv *sampler;
static _Atomic bool is_switching;
static jvmtiEventCallbacks theirs;
static uint64_t start_ns, pause_ns, pauses;
static _Atomic uint64_t slice_samples[SLICES], slice_ns[SLICES];

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec - start_ns;
}

static void JNICALL time_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object, jclass type, jlong size)
{
    const uint64_t began_ns = now_ns();
    theirs.SampledObjectAlloc(jvmti, jni, thread, object, type, size);
    const uint64_t took_ns = now_ns() - began_ns;
    if (took_ns < LONGEST_NS && began_ns / SLICE_NS < SLICES) {
        slice_samples[began_ns / SLICE_NS]++;
        slice_ns[began_ns / SLICE_NS] += took_ns;
    }
}

static void time_pause(jvmtiEventGarbageCollectionStart callback, jvmtiEnv *jvmti)
{
    const uint64_t began_ns = now_ns();
    if (callback)
        callback(jvmti);
    pause_ns += now_ns() - began_ns;
}

static void JNICALL time_start(jvmtiEnv *jvmti)
{
    pauses++;
    time_pause(theirs.GarbageCollectionStart, jvmti);
}

static void JNICALL time_finish(jvmtiEnv *jvmti)
{
    time_pause(theirs.GarbageCollectionFinish, jvmti);
}

static jvmtiError JNICALL wrap_callbacks(jvmtiEnv *jvmti, const jvmtiEventCallbacks *callbacks, jint size_bytes)
{
    if (!callbacks || (size_t)size_bytes < sizeof *callbacks || !callbacks->SampledObjectAlloc)
        return set_callbacks(jvmti, callbacks, size_bytes);
    sampler = jvmti;
    jvmtiEventCallbacks wrapped = theirs = *callbacks;
    wrapped.SampledObjectAlloc = time_sample;
    wrapped.GarbageCollectionStart = time_start;
    wrapped.GarbageCollectionFinish = time_finish;
    return set_callbacks(jvmti, &wrapped, sizeof wrapped);
}

/* An agent that adapts its interval would take the gaps for a fall in cost, so the one that it had chosen stays. */
static jvmtiError JNICALL keep_interval(jvmtiEnv *jvmti, jint interval_bytes)
{
    return is_switching ? JVMTI_ERROR_NONE : set_interval(jvmti, interval_bytes);
}

JNIEXPORT void JNICALL Java_Rounds_sample(JNIEnv *jni, jclass rounds, jboolean on)
{
    (void)jni;
    (void)rounds;
    is_switching = true;
    if (sampler)
        (*sampler)->SetEventNotificationMode(sampler, on ? JVMTI_ENABLE : JVMTI_DISABLE,
                                             JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
}

static const char *first_line(const char *task, const char *name)
{
    static char text[512];
    snprintf(text, sizeof text, "/proc/self/task/%s/%s", task, name);
    FILE *file = fopen(text, "r");
    const char *line = file ? fgets(text, sizeof text, file) : NULL;
    if (file)
        fclose(file);
    return line ? line : "";
}

static double own_threads_ns(void)
{
    double total_ns = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));)
        if (strncmp(first_line(task->d_name, "comm"), "oomen", strlen("oomen")) == 0)
            total_ns += strtod(first_line(task->d_name, "schedstat"), NULL);
    if (tasks)
        closedir(tasks);
    return total_ns;
}

__attribute__((destructor)) static void print_times(void)
{
    const uint64_t slices = now_ns() / SLICE_NS;
    double samples = 0;
    double total_ns = 0;
    for (uint64_t i = slices / 2; i < slices && i < SLICES; i++) {
        samples += (double)slice_samples[i];
        total_ns += (double)slice_ns[i];
    }
    printf("samples=%.0f\nsample_ns=%.0f\npause_ns=%.0f\nthreads_ppm=%.0f\n", samples,
           samples > 0 ? total_ns / samples : 0, pauses ? (double)pause_ns / (double)pauses : 0,
           1e6 * own_threads_ns() / (double)now_ns());
}

/* Every JVMTI environment has the same table of functions. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options;
    (void)reserved;
    jvmtiEnv *jvmti = NULL;
    start_ns = now_ns();
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;
    struct jvmtiInterface_1_ *table = (struct jvmtiInterface_1_ *)*jvmti;
    const uintptr_t first_page = (uintptr_t)table & -(uintptr_t)PAGE_BYTES;
    if (mprotect((void *)first_page, (uintptr_t)(table + 1) - first_page, PROT_READ | PROT_WRITE) != 0)
        return JNI_ERR;
    set_callbacks = table->SetEventCallbacks;
    table->SetEventCallbacks = wrap_callbacks;
    set_interval = table->SetHeapSamplingInterval;
    table->SetHeapSamplingInterval = keep_interval;
    (*jvmti)->DisposeEnvironment(jvmti);
    return JNI_OK;
}
