/* The few functions that a JVM which was built for glibc lacks under musl, so that a real JVM can host the agent there.
 * The agent itself must need none of them, which .ci/check-install checks apart. */
#include <dlfcn.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// NOLINTBEGIN(*-reserved-identifier, readability-inconsistent-*)
unsigned __cpu_model[4];

int __cpu_indicator_init(void)
{
    return 0;
}

void *__rawmemchr(const void *bytes, int wanted)
{
    const char *at = bytes;
    while (*at != (char)wanted)
        at++;
    return (void *)at;
}

void *__sched_cpualloc(size_t count)
{
    return calloc(count / 64 + 1, 8);
}

void __sched_cpufree(void *set)
{
    free(set);
}

char *__strdup(const char *text)
{
    return strdup(text);
}

char *__strtok_r(char *text, const char *separators, char **rest)
{
    return strtok_r(text, separators, rest);
}

size_t __strftime_l(char *text, size_t size_bytes, const char *format, const struct tm *time, locale_t locale)
{
    return strftime_l(text, size_bytes, format, time, locale);
}

void *dlvsym(void *library, const char *name, const char *version)
{
    (void)version;
    return dlsym(library, name);
}

int malloc_trim(size_t spare_bytes)
{
    (void)spare_bytes;
    return 0;
}
// NOLINTEND(*-reserved-identifier, readability-inconsistent-*)
