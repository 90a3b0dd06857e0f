#include "agent/options.h"

#include "agent/base/numbers.h"
#include "proto/segment.h"
#include "proto/size.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum kind { TEXT, SIZE, INTERVAL, SWITCH };

static const struct option {
    const char *key;
    enum kind kind;
    size_t offset;
    uint64_t least, most; /* of a size, or of a text's length */
    const char *allowed;
} known[] = {
    {"file", TEXT, offsetof(struct options, file), 1, OPTION_TEXT_BYTES - 1, "a path"},
    {"maxsize", SIZE, offsetof(struct options, maxsize_bytes), TRACE_MIN_BYTES, 16ULL << 30U,
     "a size from 128k to 16g"},
    {"collector", TEXT, offsetof(struct options, collector), 1, OPTION_NAME_BYTES - 1, "unix:PATH or HOST:PORT"},
    {"tokenfile", TEXT, offsetof(struct options, token_file), 1, OPTION_TEXT_BYTES - 1, "a path"},
    {"service", TEXT, offsetof(struct options, service), 1, OPTION_NAME_BYTES - 1, "a name of up to 255 bytes"},
    {"limit", SIZE, offsetof(struct options, limit_bytes), 1U << 20U, 1ULL << 50U, "a size of at least 1m, such as 2g"},
    {"interval", INTERVAL, offsetof(struct options, interval_bytes), 1024, 1U << 30U,
     "auto, off or a size from 1k to 1g"},
    {"holders", SWITCH, offsetof(struct options, holders), 0, 0, "auto or off"},
    {"internals", SWITCH, offsetof(struct options, internals), 0, 0, "auto or off"},
    {"termination", TEXT, offsetof(struct options, termination_file), 1, OPTION_TEXT_BYTES - 1, "a path"},
    {"audit", SWITCH, offsetof(struct options, audit), 0, 0, "on or off"},
    {"reply", TEXT, offsetof(struct options, reply), 1, OPTION_TEXT_BYTES - 1, "a path"},
    {"inspect", SWITCH, offsetof(struct options, inspect), 0, 0, "on or off"},
};

static char *trimmed(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]); end--)
        end[-1] = '\0';
    return text;
}

static bool take_switch(const char *value, bool *on)
{
    const bool off = strcasecmp(value, "off") == 0;
    if (!off && strcasecmp(value, "auto") != 0 && strcasecmp(value, "on") != 0)
        return false;
    *on = !off;
    return true;
}

static bool take_value(const struct option *option, const char *value, struct options *options)
{
    void *field = (char *)options + option->offset;
    if (option->kind == SWITCH)
        return take_switch(value, field);
    if (option->kind == INTERVAL && take_switch(value, &options->samples)) {
        options->interval_bytes = 0;
        return true;
    }
    uint64_t amount = strlen(value);
    if (option->kind != TEXT && !size_parse(value, &amount))
        return false;
    /* Someone who asks for a tiny trace is better served by the smallest than by the default. */
    if (field == &options->maxsize_bytes && amount < option->least)
        options->maxsize_bytes = option->least;
    if (amount < option->least || amount > option->most)
        return false;
    if (option->kind == TEXT)
        memcpy(field, value, amount + 1);
    else
        *(uint64_t *)field = amount;
    return true;
}

static void take_option(char *text, struct options *options, options_complaint *complain)
{
    char line[400];
    char *equals = strchrnul(text, '=');
    const char *value = trimmed(equals + (*equals == '='));
    *equals = '\0';
    const char *key = trimmed(text);
    if (!*key && !*value)
        return;
    for (const struct option *option = known; option < known + COUNT_OF(known); option++) {
        if (strcasecmp(key, option->key) != 0)
            continue;
        if (!take_value(option, value, options)) {
            (void)snprintf(line, sizeof line, "wrong option %s=%.100s: it takes %s", option->key, value,
                           option->allowed);
            complain(line);
        }
        return;
    }
    (void)snprintf(line, sizeof line,
                   "unknown option '%.100s': the options are file, maxsize, collector, tokenfile, service, limit, "
                   "interval, holders, internals, termination and audit",
                   key);
    complain(line);
}

void options_parse(const char *text, struct options *options, options_complaint *complain)
{
    *options = (struct options){.maxsize_bytes = MIB(64), .samples = true, .holders = true, .internals = true};
    while (text && *text) {
        const size_t length = strcspn(text, ",");
        char option[OPTION_TEXT_BYTES + OPTION_NAME_BYTES];
        const size_t kept = least(length, sizeof option - 1); /* still too long for any value */
        memcpy(option, text, kept);
        option[kept] = '\0';
        take_option(option, options, complain);
        text += length + (text[length] == ',');
    }
}
