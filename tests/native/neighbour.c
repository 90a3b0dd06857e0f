/* A JNI library that does to the process what other native code may, for tests/java/Neighbour.java. */
#include <dlfcn.h>
#include <fcntl.h>
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { POLL_US = 10000, FIRST_OWN_DESCRIPTOR = 3, DESCRIPTORS = 64 };

static void call(void *library, const char *name)
{
    ((void (*)(void))dlsym(library, name))();
}

/* The plug-in takes libc's allocator even if another is preloaded. Libraries are hooked in the order of their loading,
 * so once the later copy has its hooks the agent has dealt with the first. */
JNIEXPORT void JNICALL Java_Neighbour_freeInDeepBoundPlugin(JNIEnv *jni, jclass unused)
{
    (void)jni, (void)unused;
    void *plugin = dlopen(realpath("libplugin.so", NULL), RTLD_LAZY | RTLD_DEEPBIND);
    call(plugin, "plugin_take");
    void *later = dlopen(realpath("liblater.so", NULL), RTLD_LAZY);
    void *(*malloc_in_use)(void) = (void *(*)(void))dlsym(later, "plugin_malloc_in_use");
    while (malloc_in_use() == dlsym(RTLD_DEFAULT, "malloc"))
        usleep(POLL_US);
    call(plugin, "plugin_give_back");
}

/* The child runs no other program, and stays until its input ends. */
JNIEXPORT void JNICALL Java_Neighbour_forkLastingChild(JNIEnv *jni, jclass unused)
{
    (void)jni, (void)unused;
    const int input = open("lifeline", O_RDONLY | O_NONBLOCK);
    if (fork() != 0)
        return;
    fcntl(input, F_SETFL, 0);
    close(creat("child-runs", 0600));
    char byte;
    exit(read(input, &byte, 1) < 0);
}

/* Every descriptor that leads into /proc becomes a file of ours that looks like a process's status. */
JNIEXPORT void JNICALL Java_Neighbour_takeOverDescriptors(JNIEnv *jni, jclass unused)
{
    (void)jni, (void)unused;
    const int decoy = open("status", O_RDONLY);
    for (int fd = FIRST_OWN_DESCRIPTOR; fd < DESCRIPTORS; fd++) {
        char path[32];
        char target[256] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (readlink(path, target, sizeof target - 1) > 0 && __builtin_strncmp(target, "/proc/", 6) == 0)
            dup2(decoy, fd);
    }
}
