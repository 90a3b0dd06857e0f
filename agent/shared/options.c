#include "agent/shared/options.h"

#include "agent/os/numbers.h"
#include "proto/segment.h"
#include "proto/size.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum kind { TEXT, SIZE, INTERVAL, SWITCH, LABEL, THREAD_NAMES, EXPECTATION, DURATION };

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
    {"label", LABEL, offsetof(struct options, labels), 0, 0,
     "KEY:VALUE, for up to 8 keys of up to 63 letters, digits and _.-/, with values of up to 255 bytes"},
    {"threadnames", THREAD_NAMES, offsetof(struct options, full_thread_names), 0, 0, "pattern or full"},
    {"limit", SIZE, offsetof(struct options, limit_bytes), 1U << 20U, 1ULL << 50U, "a size of at least 1m, such as 2g"},
    {"interval", INTERVAL, offsetof(struct options, interval_bytes), 1024, 1U << 30U,
     "auto, off or a size from 1k to 1g"},
    {"holders", SWITCH, offsetof(struct options, holders), 0, 0, "auto or off"},
    {"hold", DURATION, offsetof(struct options, hold_ms), 10, 3600000, "a time from 10ms to 3600s"},
    {"expect", EXPECTATION, offsetof(struct options, expectations), 0, 0,
     "FIELD:SIZE, such as Catalog.ITEMS:2g, up to 16 times"},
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

/* The words are parted by spaces. */
static bool is_one_of(const char *value, const char *words)
{
    while (*words) {
        const size_t length = strcspn(words, " ");
        if (strlen(value) == length && strncasecmp(value, words, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

static bool take_choice(const char *value, const char *words_for_on, const char *words_for_off, bool *is_on)
{
    if (!is_one_of(value, words_for_on) && !is_one_of(value, words_for_off))
        return false;
    *is_on = is_one_of(value, words_for_on);
    return true;
}

static bool take_switch(const char *value, bool *is_on)
{
    return take_choice(value, "auto on true yes enabled 1", "off false no disabled 0", is_on);
}

/* A key that is given again gets the later value. */
static bool take_label(const char *pair, struct options *options)
{
    static const char KEY_CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-/";
    const size_t key_length = strspn(pair, KEY_CHARACTERS);
    const char *value = pair + key_length + strspn(pair + key_length, " \t");
    if (key_length == 0 || key_length >= LABEL_KEY_BYTES || (*value != ':' && *value != '='))
        return false;
    value += 1 + strspn(value + 1, " \t");
    if (!*value || strlen(value) >= LABEL_VALUE_BYTES)
        return false;
    struct option_label label = {0};
    memcpy(label.key, pair, key_length);
    memcpy(label.value, value, strlen(value) + 1);
    size_t index = 0;
    while (index < options->label_count && strcmp(options->labels[index].key, label.key) != 0)
        index++;
    if (index == LABELS_MAX)
        return false;
    options->labels[index] = label;
    options->label_count += index == options->label_count;
    return true;
}

static bool take_expectation(const char *pair, struct options *options)
{
    const char *colon = strrchr(pair, ':');
    struct option_expectation expectation = {0};
    if (!colon || (size_t)(colon - pair) >= sizeof expectation.field ||
        options->expectation_count == EXPECTATIONS_MAX ||
        !size_parse(colon + 1 + strspn(colon + 1, " \t"), &expectation.bytes))
        return false;
    memcpy(expectation.field, pair, (size_t)(colon - pair));
    if (!*trimmed(expectation.field))
        return false;
    options->expectations[options->expectation_count++] = expectation;
    return true;
}

static bool parse_duration(const char *value, uint64_t *ms)
{
    char *unit = NULL;
    const uint64_t number = least(strtoull(value, &unit, 10), UINT32_MAX);
    unit += strspn(unit, " \t");
    *ms = number * (strcasecmp(unit, "s") == 0 ? 1000 : 1);
    return isdigit((unsigned char)*value) && is_one_of(unit, "ms s");
}

static bool take_value(const struct option *option, const char *value, struct options *options)
{
    void *field = (char *)options + option->offset;
    if (option->kind == SWITCH)
        return take_switch(value, field);
    if (option->kind == LABEL)
        return take_label(value, options);
    if (option->kind == EXPECTATION)
        return take_expectation(value, options);
    if (option->kind == THREAD_NAMES)
        return take_choice(value, "full", "pattern", field);
    if (option->kind == INTERVAL && strcmp(value, "1") != 0 && take_switch(value, &options->samples)) {
        options->interval_bytes = 0;
        return true;
    }
    uint64_t amount = strlen(value);
    if (option->kind != TEXT && !(option->kind == DURATION ? parse_duration : size_parse)(value, &amount))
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
                   "unknown option '%.100s': the options are file, maxsize, collector, tokenfile, service, label, "
                   "threadnames, limit, interval, holders, hold, expect, internals, termination and audit",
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
