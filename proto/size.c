#include "proto/size.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool size_parse(const char *text, uint64_t *bytes)
{
    static const char UNITS[] = "kmgt";
    char *rest;
    errno = 0;
    const uint64_t number = strtoull(text, &rest, 10);
    if (!isdigit((unsigned char)*text) || errno != 0)
        return false;
    rest += strspn(rest, " ");
    const char *unit = *rest ? strchr(UNITS, tolower((unsigned char)*rest)) : NULL;
    const unsigned shift = unit ? 10 * (unsigned)(unit - UNITS + 1) : 0;
    rest += unit != NULL;
    if ((*rest && strcasecmp(rest, "b") != 0 && !(unit && strcasecmp(rest, "ib") == 0)) || number > UINT64_MAX >> shift)
        return false;
    *bytes = number << shift;
    return true;
}
