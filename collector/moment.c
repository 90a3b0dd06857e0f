#include "collector/moment.h"

#include "collector/cli.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TEXT_MAX_BYTES = 64 };

static const double MAX_S = 1e11;

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* One or more numbers, each with a unit; a bare number is seconds. */
static bool parse_duration(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } UNITS[] = {{"MS", 1e-3}, {"SEC", 1}, {"S", 1}, {"MIN", 60}, {"M", 60}, {"H", 3600}, {"D", 86400}, {"", 1}};
    *seconds = 0;
    do {
        char *end;
        const double amount = strtod(text, &end);
        if (end == text || end != text + strspn(text, "0123456789."))
            return false;
        text = skip_spaces(end);
        size_t unit = 0;
        while (strncmp(text, UNITS[unit].name, strlen(UNITS[unit].name)) != 0)
            unit++;
        if (!*UNITS[unit].name && *text)
            return false;
        *seconds += amount * UNITS[unit].seconds;
        text = skip_spaces(text + strlen(UNITS[unit].name));
    } while (*text);
    return true;
}

static bool parse_iso_8601(const char *text, double *seconds)
{
    struct tm fields = {.tm_isdst = -1};
    const char *rest = strptime(text, "%Y-%m-%d", &fields);
    if (!rest || (*rest != 'T' && *rest != ' ') || !(rest = strptime(rest + 1, "%H:%M", &fields)))
        return false;
    double within_minute_s = 0;
    if (*rest == ':' && isdigit((unsigned char)rest[1])) {
        char *end;
        within_minute_s = strtod(rest + 1, &end);
        rest = end;
    }
    rest = skip_spaces(rest);
    const bool has_zone = *rest != '\0';
    if (has_zone && (!(rest = strptime(rest, "%z", &fields)) || *skip_spaces(rest)))
        return false;
    const long east_s = fields.tm_gmtoff;
    *seconds = (double)(has_zone ? timegm(&fields) - east_s : mktime(&fields)) + within_minute_s;
    return within_minute_s < 61;
}

bool moment_parse(const char *text, struct moment *moment)
{
    char upper[TEXT_MAX_BYTES] = {0};
    text = skip_spaces(text);
    if (strlen(text) >= sizeof upper)
        return false;
    for (size_t i = 0; text[i]; i++)
        upper[i] = (char)toupper((unsigned char)text[i]);

    double seconds = 0;
    enum moment_base base = MOMENT_BEFORE_END;
    if (strncmp(upper, "END", 3) == 0 && !*skip_spaces(upper + 3))
        seconds = 0;
    else if (parse_duration(upper + (upper[0] == '-' || upper[0] == '+'), &seconds))
        base = upper[0] == '-' ? MOMENT_BEFORE_END : MOMENT_AFTER_START;
    else if (parse_iso_8601(upper, &seconds))
        base = MOMENT_SINCE_EPOCH;
    else
        return false;
    if (seconds < 0 || seconds > MAX_S)
        return false;
    *moment = (struct moment){base, (uint64_t)llround(seconds * 1e6)};
    return true;
}

struct moment moment_from_option(const struct command *command, const char *text)
{
    struct moment moment = {0};
    if (text && !moment_parse(text, &moment))
        exit(cli_misuse(command, "\"%s\" is not a time: try 90s, 2h, -30s, end or 2027-01-02T12:00:00Z", text));
    return moment;
}
