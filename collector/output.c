#include "collector/output.h"

#include "collector/cli.h"
#include "collector/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_trace(const char *path)
{
    struct stat file;
    enum trace_status status = TRACE_OK;
    struct recording *recording = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? recording_try(path, &status) : NULL;
    recording_close(recording);
    return recording != NULL;
}

FILE *output_open(const char *path)
{
    if (!path || strcmp(path, "-") == 0)
        return stdout;
    if (is_trace(path)) {
        cli_note("%s is a trace, and will not be overwritten", path);
        return NULL;
    }
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    FILE *out = fd >= 0 ? fdopen(fd, "w") : NULL;
    if (!out) {
        cli_note("cannot write %s: %s", path, strerror(errno));
        if (fd >= 0)
            close(fd);
    }
    return out;
}

int output_close(FILE *out, const char *path, bool is_written)
{
    const bool is_stdout = out == stdout;
    is_written &= !ferror(out);
    is_written &= (is_stdout ? fflush(out) : fclose(out)) == 0;
    return is_written ? EXIT_DONE : cli_fail("cannot write %s: %s", is_stdout ? "the output" : path, strerror(errno));
}

void output_count(FILE *out, uint64_t value)
{
    char digits[sizeof "18446744073709551615"];
    size_t count = 0;
    do {
        digits[count++] = (char)('0' + value % 10);
    } while ((value /= 10) > 0);
    while (count > 0)
        putc_unlocked(digits[--count], out);
}
