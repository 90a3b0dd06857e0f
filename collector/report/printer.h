/* Lines of text for a terminal. Whatever the arguments hold is shown as plain text. */
#ifndef OOMEN_COLLECTOR_REPORT_PRINTER_H
#define OOMEN_COLLECTOR_REPORT_PRINTER_H

#include "model/model.h"

#include <stdio.h>

enum tone { TONE_PLAIN, TONE_STRONG, TONE_GOOD, TONE_CAUTION, TONE_BAD };

enum { PRINTER_LINE_BYTES = 2000 };

struct printer {
    FILE *out;
    bool has_colour;
};

void printer_line(const struct printer *printer, enum tone tone, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A blank line, then the title. */
void printer_heading(const struct printer *printer, const char *title);

/* Each ends a line that starts with `lead`: a stack on one line, or a folded path from a root. */
void printer_stack(const struct printer *printer, const char *lead, char *const *frames, size_t count);
void printer_path(const struct printer *printer, const char *lead, char *const *steps, size_t count, size_t marked);

/* The largest holders and classes of a walk or a census, `most` of each; and holders that own much
 * direct memory or most of the classes. */
void printer_holders(const struct printer *printer, const Oomen__Walk *walk, size_t most);
void printer_classes(const struct printer *printer, const Oomen__Census *census, size_t most);

#endif
