#include "agent/os/system_files.h"

#include "agent/os/numbers.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int system_file_open(const char *folder, const char *name)
{
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s%s%s", folder, *folder ? "/" : "", name);
    return length < (int)sizeof path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

FILE *system_file_open_lines(const char *folder, const char *name)
{
    const int descriptor = system_file_open(folder, name);
    return descriptor < 0 ? NULL : fdopen(descriptor, "r");
}

struct descriptor system_file_keep(const char *folder, const char *name)
{
    return descriptor_adopt(system_file_open(folder, name));
}

static bool read_text(int descriptor, char *text, size_t size_bytes)
{
    const ssize_t length = descriptor < 0 ? 0 : pread(descriptor, text, size_bytes - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool system_file_read(struct descriptor *file, char *text, size_t size_bytes)
{
    return read_text(descriptor_check(file) ? file->fd : -1, text, size_bytes);
}

static bool read_once(const char *folder, const char *name, char *text, size_t size_bytes)
{
    const int descriptor = system_file_open(folder, name);
    const bool read = read_text(descriptor, text, size_bytes);
    if (descriptor >= 0)
        close(descriptor);
    return read;
}

bool system_file_read_path(const char *path, char *text, size_t size_bytes)
{
    return read_once("", path, text, size_bytes);
}

static uint64_t number_in(const char *text)
{
    char *end;
    const uint64_t number = strtoull(text, &end, 10);
    return end == text ? UNKNOWN : number;
}

uint64_t system_file_number(struct descriptor *file)
{
    char text[32];
    system_file_read(file, text, sizeof text);
    return number_in(text);
}

uint64_t system_file_number_at(const char *folder, const char *name)
{
    char text[32];
    read_once(folder, name, text, sizeof text);
    return number_in(text);
}

uint64_t system_text_number(const char *text, const char *key)
{
    const size_t length = strlen(key);
    for (const char *found = text; (found = strstr(found, key)); found += length)
        if ((found == text || found[-1] == '\n') && (found[length] == ' ' || found[length] == '\t'))
            return number_in(found + length);
    return UNKNOWN;
}
