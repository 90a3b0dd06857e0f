#include "agent/os/notes.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { NOTE_BYTES = 200 };

static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static char texts[NOTES_MAX][NOTE_BYTES];
static _Atomic size_t count;

void notes_add(const char *format, ...)
{
    char text[NOTE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&adding);
    size_t at = 0;
    while (at < count && strcmp(texts[at], text) != 0)
        at++;
    if (at == count && at < NOTES_MAX) {
        memcpy(texts[at], text, sizeof text);
        count++;
    }
    pthread_mutex_unlock(&adding);
}

size_t notes_list(char *notes[NOTES_MAX])
{
    const size_t listed = count;
    for (size_t i = 0; i < listed; i++)
        notes[i] = texts[i];
    return listed;
}
