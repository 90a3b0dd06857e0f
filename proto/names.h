/* Turns the JVM's names into the trace's: UTF-8 from modified UTF-8, and Java source spelling from descriptors.
 * Safe in any context. */
#ifndef OOMEN_PROTO_NAMES_H
#define OOMEN_PROTO_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NAME_BYTES = 512 };

/* Text as the JVM keeps it, borrowed. */
struct raw_text {
    const char *bytes;
    size_t length;
};

/* A name being built. What does not fit is cut at a character. Start with name_clear. */
struct name {
    size_t length;
    char text[NAME_BYTES];
};

struct raw_text raw_text_of(const char *text);
bool raw_text_equals(struct raw_text a, struct raw_text b);
bool raw_text_starts_with(struct raw_text text, const char *start);
bool raw_text_ends_with(struct raw_text text, const char *end);

static inline struct name *name_clear(struct name *name)
{
    name->length = 0;
    name->text[0] = '\0';
    return name;
}

/* Bytes that are neither UTF-8 nor modified UTF-8 become U+FFFD. */
void name_add_raw(struct name *name, struct raw_text text);
void name_add(struct name *name, const char *text);
void name_add_utf16(struct name *name, const uint16_t *units, size_t count);

/* From a/B, La/B; or [[I. The address in the name of a hidden class is left out. */
void name_add_class(struct name *name, struct raw_text class_name);

/* pkg.Class.member, then :line unless the line is negative. */
void name_add_member(struct name *name, struct raw_text class_name, struct raw_text member, int32_t line);

/* Makes each run of digits an N, so that pool-3-thread-12 stands for its kind. */
void name_fold_digits(struct name *name);

#endif
