/* Builds a text out of the pages' files and literal pieces when the program is compiled. */
#ifndef OOMEN_COLLECTOR_EMBED_H
#define OOMEN_COLLECTOR_EMBED_H

#define EMBED_TEXT(text) ".ascii \"" text "\"\n"
#define EMBED_FILE(path) ".incbin \"" path "\"\n"

/* Defines `const char name[]` as the pieces, one after another. */
#define EMBED(name, pieces)                                                                                            \
    __asm__(".pushsection .rodata\n" #name ":\n" pieces ".byte 0\n.popsection");                                       \
    extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT(bugprone-macro-parentheses) */

#endif
