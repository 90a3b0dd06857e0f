#include "proto/size.h"

#include <ctype.h>
#include <string.h>

static const char DIGITS[] = "0123456789";
static const char SPACES[] = " \t\r\n";

/* Takes k, Ki, KB, KiB and so on up to t, or B, or nothing. */
static bool parse_unit(const char *text, unsigned *shift)
{
    static const char UNITS[] = "kmgt";
    text += strspn(text, SPACES);
    const char *unit = *text ? strchr(UNITS, tolower((unsigned char)*text)) : NULL;
    *shift = unit ? 10 * (unsigned)(unit - UNITS + 1) : 0;
    text += unit != NULL;
    text += unit && tolower((unsigned char)*text) == 'i';
    text += tolower((unsigned char)*text) == 'b';
    return text[strspn(text, SPACES)] == '\0';
}

/* The digits are read here because strtod follows the locale, which is the application's. */
bool size_parse(const char *text, uint64_t *bytes)
{
    text += strspn(text, SPACES);
    const size_t whole_digits = strspn(text, DIGITS);
    const char *fraction = text + whole_digits + (text[whole_digits] == '.');
    const size_t fraction_digits = strspn(fraction, DIGITS);
    unsigned shift;
    if (whole_digits + fraction_digits == 0 || !parse_unit(fraction + fraction_digits, &shift) ||
        (fraction_digits > 0 && shift == 0))
        return false;
    uint64_t whole = 0;
    for (size_t i = 0; i < whole_digits; i++)
        if (__builtin_mul_overflow(whole, 10, &whole) || __builtin_add_overflow(whole, text[i] - '0', &whole))
            return false;
    if (whole > UINT64_MAX >> shift)
        return false;
    uint64_t part_bytes = 0;
    for (size_t i = fraction_digits; i-- > 0;)
        part_bytes = (part_bytes + ((uint64_t)(fraction[i] - '0') << shift)) / 10;
    *bytes = (whole << shift) + part_bytes;
    return true;
}
