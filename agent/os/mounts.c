#include "agent/os/mounts.h"

#include "agent/os/numbers.h"
#include "agent/os/system_files.h"

#include <stdlib.h>
#include <string.h>

/* mountinfo writes a space as \040. */
static char *unescaped(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        const bool is_escape = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
        *to++ = (char)(is_escape ? (from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0') : *from);
        from += is_escape ? 3 : 0;
    }
    *to = '\0';
    return text;
}

/* A line is: id parent device root mount-point options... - type source options */
static bool parse(char *line, struct mount *mount)
{
    char *tail = strstr(line, " - ");
    char *fields[5];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fields[i] = strsep(&line, " ");
    if (!tail || !line)
        return false;
    tail += 3;
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    if (!tail)
        return false;
    *mount = (struct mount){unescaped(fields[3]), unescaped(fields[4]), type, strsep(&tail, "\n")};
    return true;
}

bool mounts_find(const char *process, mount_test *test, void *context)
{
    FILE *file = system_file_open_lines(process, "mountinfo");
    bool found = false;
    char *line = NULL;
    size_t capacity = 0;
    for (struct mount mount; file && !found && getline(&line, &capacity, file) > 0;)
        found = parse(line, &mount) && test(&mount, context);
    free(line);
    if (file)
        (void)fclose(file);
    return found;
}
