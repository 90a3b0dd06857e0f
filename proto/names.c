#include "proto/names.h"

#include <string.h>

enum {
    REPLACEMENT = 0xFFFD,
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    PAST_SURROGATES = 0xE000,
    SUPPLEMENTARY = 0x10000,
    PAST_UNICODE = 0x110000,
};

struct raw_text raw_text_of(const char *text)
{
    return (struct raw_text){text, strlen(text)};
}

bool raw_text_equals(struct raw_text a, struct raw_text b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

bool raw_text_starts_with(struct raw_text text, const char *start)
{
    const size_t length = strlen(start);
    return text.length >= length && memcmp(text.bytes, start, length) == 0;
}

bool raw_text_ends_with(struct raw_text text, const char *end)
{
    const size_t length = strlen(end);
    return text.length >= length && memcmp(text.bytes + text.length - length, end, length) == 0;
}

static void add_character(struct name *name, uint32_t code)
{
    if (code == 0 || code >= PAST_UNICODE || (code >= HIGH_SURROGATES && code < PAST_SURROGATES))
        code = REPLACEMENT;
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    const uint32_t trailing = (uint32_t)(code >= 0x80) + (code >= 0x800) + (code >= SUPPLEMENTARY);
    if (name->length + trailing + 1 >= NAME_BYTES)
        return;
    name->text[name->length++] = (char)(leads[trailing] | code >> 6 * trailing);
    for (uint32_t left = trailing; left > 0; left--)
        name->text[name->length++] = (char)(0x80U | (code >> 6 * (left - 1) & 0x3FU));
    name->text[name->length] = '\0';
}

static bool are_paired(uint32_t high, uint32_t low)
{
    return high - HIGH_SURROGATES < 0x400 && low - LOW_SURROGATES < 0x400;
}

static uint32_t joined(uint32_t high, uint32_t low)
{
    return SUPPLEMENTARY + ((high - HIGH_SURROGATES) << 10U) + (low - LOW_SURROGATES);
}

static uint32_t take_unit(struct raw_text text, size_t *at)
{
    const uint8_t lead = (uint8_t)text.bytes[(*at)++];
    if (lead < 0x80)
        return lead;
    const uint32_t trailing = (uint32_t)(lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t code = lead & 0x3FU >> trailing;
    for (uint32_t i = 0; i < trailing; i++) {
        if (*at == text.length || ((uint8_t)text.bytes[*at] & 0xC0U) != 0x80)
            return REPLACEMENT;
        code = code << 6U | ((uint8_t)text.bytes[(*at)++] & 0x3FU);
    }
    return trailing ? code : REPLACEMENT;
}

void name_add_raw(struct name *name, struct raw_text text)
{
    size_t at = 0;
    while (at < text.length && name->length + 1 < NAME_BYTES && (int8_t)text.bytes[at] > 0)
        name->text[name->length++] = text.bytes[at++];
    name->text[name->length] = '\0';
    while (at < text.length) {
        uint32_t code = take_unit(text, &at);
        size_t after = at;
        const uint32_t next = at < text.length ? take_unit(text, &after) : 0;
        if (are_paired(code, next)) {
            code = joined(code, next);
            at = after;
        }
        add_character(name, code);
    }
}

void name_add(struct name *name, const char *text)
{
    name_add_raw(name, raw_text_of(text));
}

void name_add_utf16(struct name *name, const uint16_t *units, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t code = units[i];
        if (i + 1 < count && are_paired(code, units[i + 1]))
            code = joined(code, units[++i]);
        add_character(name, code);
    }
}

static const char *primitive_name(char letter)
{
    static const char letters[] = "ZBCSIJFDV";
    static const char *const names[] = {"boolean", "byte", "char", "short", "int", "long", "float", "double", "void"};
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? names[found - letters] : "?";
}

/* A hidden class is a/B+0x7f00 to HotSpot and a/B.0x7f00 to JVMTI; an anonymous one, before JDK 15, is a/B/1234. */
static size_t length_without_address(struct raw_text text)
{
    size_t start = text.length;
    while (start > 0 && !strchr("+./", text.bytes[start - 1]))
        start--;
    const bool numbered = start > 1 && start < text.length && text.bytes[start] >= '0' && text.bytes[start] <= '9';
    return numbered ? start - 1 : text.length;
}

void name_add_class(struct name *name, struct raw_text class_name)
{
    size_t dimensions = 0;
    while (dimensions < class_name.length && class_name.bytes[dimensions] == '[')
        dimensions++;
    struct raw_text element = {class_name.bytes + dimensions, class_name.length - dimensions};
    if (dimensions > 0 && element.length == 1) {
        name_add(name, primitive_name(element.bytes[0]));
    } else {
        if (element.length > 2 && element.bytes[element.length - 1] == ';')
            element = (struct raw_text){element.bytes + 1, element.length - 2};
        element.length = length_without_address(element);
        const size_t start = name->length;
        name_add_raw(name, element);
        for (size_t i = start; i < name->length; i++)
            if (name->text[i] == '/')
                name->text[i] = '.';
    }
    for (size_t i = 0; i < dimensions; i++)
        name_add(name, "[]");
}

void name_add_member(struct name *name, struct raw_text class_name, struct raw_text member, int32_t line)
{
    name_add_class(name, class_name);
    add_character(name, '.');
    name_add_raw(name, member);
    if (line < 0)
        return;
    add_character(name, ':');
    int32_t place = 1;
    while (place <= line / 10)
        place *= 10;
    for (; place > 0; place /= 10)
        add_character(name, (uint32_t)('0' + line / place % 10));
}

void name_fold_digits(struct name *name)
{
    size_t length = 0;
    bool in_number = false;
    for (size_t i = 0; i < name->length; i++) {
        const bool digit = name->text[i] >= '0' && name->text[i] <= '9';
        if (!digit)
            name->text[length++] = name->text[i];
        else if (!in_number)
            name->text[length++] = 'N';
        in_number = digit;
    }
    name->length = length;
    name->text[length] = '\0';
}
