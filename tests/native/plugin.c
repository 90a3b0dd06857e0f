/* A library whose call to free stays unbound until it is first made, for tests/native/neighbour.c. */
#include <jni.h>
#include <stdlib.h>

static void *volatile block;

JNIEXPORT void *plugin_malloc_in_use(void)
{
    return (void *)malloc;
}

JNIEXPORT void plugin_take(void)
{
    block = malloc(100000);
}

JNIEXPORT void plugin_give_back(void)
{
    free(block);
}
