#include "collector/host/agent_flags.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEARCHED_BYTES = 256 * 1024 };

bool agent_flags_go_on_command_line(const char *program)
{
    return strcmp(basename(program), "java") == 0;
}

static bool mentions_dump(const char *text)
{
    static const char *const FLAGS[] = {"AutoCreateSharedArchive", "ArchiveClassesAtExit", "RecordDynamicDumpInfo",
                                        "DumpSharedSpaces",        "-Xshare:dump",         "-XX:AOT"};
    for (size_t i = 0; i < sizeof FLAGS / sizeof *FLAGS; i++)
        if (strstr(text, FLAGS[i]))
            return true;
    return false;
}

static bool file_mentions_dump(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    char *text = file ? calloc(1, SEARCHED_BYTES + 1) : NULL;
    const bool mentions = text && fread(text, 1, SEARCHED_BYTES, file) > 0 && mentions_dump(text);
    free(text);
    if (file)
        fclose(file);
    return mentions;
}

static bool script_on_path_mentions_dump(const char *name)
{
    for (const char *folder = getenv("PATH"); folder && *folder; folder += *folder == ':') {
        char path[PATH_MAX];
        const size_t length = strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, name);
        if (access(path, X_OK) == 0)
            return file_mentions_dump(path);
        folder += length;
    }
    return false;
}

/* An argument may be a script, or name a file of further flags: @FILE, -XX:Flags=FILE, -XX:VMOptionsFile=FILE. */
static bool argument_mentions_dump(const char *argument)
{
    const char *equals = strchr(argument, '=');
    return mentions_dump(argument) || file_mentions_dump(argument + (argument[0] == '@')) ||
           (equals && strncmp(argument, "-XX:", 4) == 0 && file_mentions_dump(equals + 1));
}

/* Start scripts take flags from variables of many names. */
static bool may_dump_archive(char *const *command)
{
    for (char *const *variable = environ; *variable; variable++)
        if (mentions_dump(*variable))
            return true;
    for (char *const *argument = command; *argument; argument++)
        if (argument_mentions_dump(*argument))
            return true;
    return script_on_path_mentions_dump(command[0]);
}

static bool add(struct agent_flags *flags, const char *format, ...) __attribute__((format(printf, 2, 3)));

static bool add(struct agent_flags *flags, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const bool is_made = vasprintf(&flags->texts[flags->count], format, arguments) >= 0;
    va_end(arguments);
    flags->count += is_made;
    return is_made;
}

bool agent_flags_make(char *const *command, const char *agent_path, const char *options, struct agent_flags *flags)
{
    *flags = (struct agent_flags){0};
    const char *file = basename(agent_path);
    const bool suits_xrun = fnmatch("lib?*.so", file, 0) == 0 && !strchr(agent_path, ':');
    if (!suits_xrun || !may_dump_archive(command))
        return add(flags, "-agentpath:%s%s%s", agent_path, *options ? "=" : "", options);
    /* -Xrun takes a name and no path. HotSpot appends this property to its own folder of libraries. */
    return add(flags, "-Dsun.boot.library.path=%.*s", (int)(file - agent_path), agent_path) &&
           add(flags, "-Xrun%.*s%s%s", (int)(strlen(file) - strlen("lib.so")), file + strlen("lib"),
               *options ? ":" : "", options);
}

void agent_flags_free(struct agent_flags *flags)
{
    for (size_t i = 0; i < flags->count; i++)
        free(flags->texts[i]);
}
