#include "model/render/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400, LONGEST_ADDITION_BYTES = 2048 };

/* Two significant digits at least. Spelt by hand because the JVM's locale would give %f a decimal comma. */
static struct phrase with_unit(double value, const char *unit)
{
    struct phrase phrase;
    const long long tenths = llround(fmin(fabs(value), 1e15) * 10);
    const char *sign = value < 0 && tenths > 0 ? "-" : "";
    if (tenths < 100 && tenths % 10 != 0) {
        snprintf(phrase.text, sizeof phrase.text, "%s%lld.%lld %s", sign, tenths / 10, tenths % 10, unit);
    } else {
        snprintf(phrase.text, sizeof phrase.text, "%s%lld %s", sign, (tenths + 5) / 10, unit);
    }
    return phrase;
}

struct phrase text_size(double bytes)
{
    static const char *const units[] = {"B", "KB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 1023.5 && unit + 1 < sizeof units / sizeof *units; unit++) {
        bytes /= 1024;
    }
    return with_unit(bytes, units[unit]);
}

struct phrase text_limit(double limit_bytes, const Oomen__Account *account)
{
    const double swap_bytes = account ? (double)account->swap_limit_bytes : 0;
    struct phrase phrase = text_size(limit_bytes - swap_bytes);
    const size_t length = strlen(phrase.text);
    struct text rest = text_in(phrase.text + length, sizeof phrase.text - length);
    if (swap_bytes > 0) {
        text_add(&rest, " plus %s of swap", text_size(swap_bytes).text);
    }
    return phrase;
}

struct phrase text_duration(double seconds)
{
    const double length_s = fabs(seconds);
    if (length_s > 0 && length_s < 1e-3) {
        return with_unit(seconds * 1e6, "µs");
    }
    if (length_s > 0 && length_s < 1) {
        return with_unit(seconds * 1e3, "ms");
    }
    if (length_s < 2 * MINUTE_S) {
        return with_unit(seconds, "s");
    }
    if (length_s < 2 * HOUR_S) {
        return with_unit(seconds / MINUTE_S, "min");
    }
    return length_s < 2 * DAY_S ? with_unit(seconds / HOUR_S, "h") : with_unit(seconds / DAY_S, "days");
}

struct phrase text_number(int64_t number)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%lld", (long long)number);
    const int first_digit = number < 0 ? 1 : 0;
    struct phrase phrase;
    struct text text = text_in(phrase.text, sizeof phrase.text);
    for (int i = 0; i < length; i++) {
        text_add(&text, "%s%c", i > first_digit && (length - i) % 3 == 0 ? "," : "", digits[i]);
    }
    return phrase;
}

static struct phrase rounded(double count)
{
    return text_number(llround(fmin(fmax(count, -1e15), 1e15)));
}

struct phrase text_count_of(double count, const char *one, const char *many)
{
    struct phrase phrase;
    struct text text = text_in(phrase.text, sizeof phrase.text);
    text_add(&text, "%s %s", rounded(fmax(count, 0)).text, llround(count) == 1 ? one : many);
    return phrase;
}

struct phrase text_amount(Oomen__Area area, double amount)
{
    if (area != OOMEN__AREA__AREA_THREADS) {
        return text_size(amount);
    }
    /* A slow rate needs its decimal. */
    return amount < 10 ? with_unit(amount, llround(amount * 10) == 10 ? "thread" : "threads")
                       : text_count_of(amount, "thread", "threads");
}

struct phrase text_cell(Oomen__Area area, double amount)
{
    return area == OOMEN__AREA__AREA_THREADS ? rounded(amount) : text_size(amount);
}

struct phrase text_rate(Oomen__Area area, double amount_per_s)
{
    static const struct {
        const char *name;
        double seconds;
    } periods[] = {{"s", 1}, {"min", MINUTE_S}, {"h", HOUR_S}, {"day", DAY_S}};
    const double readable = area == OOMEN__AREA__AREA_THREADS ? 1 : 100 * 1024;
    size_t period = 0;
    while (amount_per_s != 0 && fabs(amount_per_s) * periods[period].seconds < readable &&
           period + 1 < sizeof periods / sizeof *periods) {
        period++;
    }
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.26s/%s",
             text_amount(area, amount_per_s * periods[period].seconds).text, periods[period].name);
    return phrase;
}

static const struct {
    const char *key;
    const char *name;
} AREAS[] = {
    [OOMEN__AREA__AREA_NONE] = {"none", "none"},
    [OOMEN__AREA__AREA_HEAP] = {"heap", "heap"},
    [OOMEN__AREA__AREA_METASPACE] = {"metaspace", "metaspace"},
    [OOMEN__AREA__AREA_CLASS_SPACE] = {"class_space", "class space"},
    [OOMEN__AREA__AREA_CODE_CACHE] = {"code_cache", "code cache"},
    [OOMEN__AREA__AREA_DIRECT] = {"direct", "direct memory"},
    [OOMEN__AREA__AREA_THREADS] = {"threads", "threads"},
    [OOMEN__AREA__AREA_STACK] = {"stack", "stack"},
    [OOMEN__AREA__AREA_NATIVE] = {"native", "native memory"},
    [OOMEN__AREA__AREA_PROCESS] = {"process", "process"},
    [OOMEN__AREA__AREA_EDEN] = {"eden", "eden"},
    [OOMEN__AREA__AREA_SURVIVOR] = {"survivor", "survivor"},
    [OOMEN__AREA__AREA_SURVIVOR_TO] = {"survivor_to", "survivor (to)"},
    [OOMEN__AREA__AREA_OLD] = {"old", "old"},
    [OOMEN__AREA__AREA_STACKS] = {"stacks", "thread stacks"},
    [OOMEN__AREA__AREA_MAPPED] = {"mapped", "mapped memory"},
    [OOMEN__AREA__AREA_ADDRESS_SPACE] = {"address_space", "address space"},
    [OOMEN__AREA__AREA_CODE_NON_METHODS] = {"code_non_methods", "non-method code"},
    [OOMEN__AREA__AREA_CODE_PROFILED] = {"code_profiled", "profiled code"},
    [OOMEN__AREA__AREA_CODE_NON_PROFILED] = {"code_non_profiled", "non-profiled code"},
    [OOMEN__AREA__AREA_CONTAINER] = {"container", "non-JVM memory"},
};

const char *text_area_key(Oomen__Area area)
{
    return (size_t)area < sizeof AREAS / sizeof *AREAS ? AREAS[area].key : "unknown";
}

const char *text_area_name(Oomen__Area area)
{
    return (size_t)area < sizeof AREAS / sizeof *AREAS ? AREAS[area].name : "unknown";
}

const char *text_level_key(Oomen__Level level)
{
    static const char *const keys[] = {"none", "watch", "warning"};
    return (size_t)level < sizeof keys / sizeof *keys ? keys[level] : "unknown";
}

const char *text_ending_key(enum model_ending ending)
{
    static const char *const keys[] = {
        [MODEL_RUNNING] = "running", [MODEL_EXITED] = "exit", [MODEL_KILLED] = "killed", [MODEL_CRASHED] = "crashed"};
    return keys[ending];
}

const char *text_pattern_key(Oomen__Pattern pattern)
{
    static const char *const keys[] = {"healthy",   "growth",       "leak", "overload", "oversized_allocation",
                                       "recursion", "fragmentation"};
    return (size_t)pattern < sizeof keys / sizeof *keys ? keys[pattern] : "unknown";
}

const char *text_more_memory_key(Oomen__MoreMemory more_memory)
{
    static const char *const keys[] = {"unknown", "helps", "buys_time", "no"};
    return keys[(size_t)more_memory < sizeof keys / sizeof *keys ? more_memory : 0];
}

struct text text_in(char *data, size_t size_bytes)
{
    if (size_bytes > 0) {
        data[0] = '\0';
    }
    return (struct text){.data = data, .size_bytes = size_bytes};
}

static void append(struct text *text, const char *bytes, size_t length)
{
    text->is_cut |= text->length + length >= text->size_bytes;
    if (!text->is_cut) {
        memcpy(text->data + text->length, bytes, length);
        text->length += length;
        text->data[text->length] = '\0';
    }
}

/* The length of the character at `at`, and whether it may be shown. libc's decoders follow the process's locale, which
 * a guest in a JVM may not set. */
static size_t next_character(const char *at, bool *is_printable)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)*at;
    const size_t length = lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    uint32_t code = length == 1 ? lead : lead & (0xffU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((uint8_t)at[i] & 0xc0) != 0x80) {
            *is_printable = false;
            return i;
        }
        code = code << 6 | ((uint8_t)at[i] & 0x3fU);
    }
    const bool is_valid = (length > 1 || lead < 0x80) && code >= least_code[length] && code <= 0x10ffff &&
                          (code < 0xd800 || code > 0xdfff);
    const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    const bool moves_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    *is_printable = is_valid && !is_control && !moves_text;
    return length;
}

void text_add(struct text *text, const char *format, ...)
{
    char raw[LONGEST_ADDITION_BYTES];
    va_list arguments;
    va_start(arguments, format);
    const int written = vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    for (const char *at = raw; written > 0 && *at != '\0';) {
        bool is_printable = false;
        const size_t length = next_character(at, &is_printable);
        append(text, is_printable ? at : "?", is_printable ? length : 1);
        at += length;
    }
}

void text_break(struct text *text)
{
    append(text, "\n", 1);
}

struct safe_name text_safe(const char *untrusted)
{
    struct safe_name name;
    struct text text = text_in(name.text, sizeof name.text);
    text_add(&text, "%s", untrusted ? untrusted : "unknown");
    return name;
}
