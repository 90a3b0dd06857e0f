/* A bump allocator over one mapping whose pages cost nothing until they are touched. What it hands out is zeroed, and
 * is freed all at once. For code that may not call malloc. One thread uses an arena at a time. */
#ifndef OOMEN_AGENT_OS_ARENA_H
#define OOMEN_AGENT_OS_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct arena {
    uint8_t *base;
    size_t size_bytes;
    size_t used_bytes;
};

bool arena_open(struct arena *arena, size_t size_bytes);
void arena_close(struct arena *arena);

/* NULL when the arena is full. */
void *arena_take(struct arena *arena, size_t size_bytes);
char *arena_copy_text(struct arena *arena, const char *text);

#define ARENA_ARRAY(arena, type, count) ((type *)arena_take(arena, sizeof(type) * (count)))

enum { PAGE_MAX_BYTES = 64 * 1024 }; /* on any machine that the agent runs on */

/* Zeroes whole pages by giving them back. Safe in the helper process. */
void pages_zero(void *start, size_t size_bytes);

#endif
