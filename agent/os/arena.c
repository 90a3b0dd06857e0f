#include "agent/os/arena.h"

#include "agent/os/numbers.h"

#include "agent/os/cpu.h"
#include <string.h>
#include <sys/mman.h>

bool arena_open(struct arena *arena, size_t size_bytes)
{
    void *base = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED)
        return false;
    /* Huge pages would make each sparse table resident in full. */
    madvise(base, size_bytes, MADV_NOHUGEPAGE);
    *arena = (struct arena){base, size_bytes, 0};
    return true;
}

void arena_close(struct arena *arena)
{
    const struct arena closing = *arena; /* it may live in its own mapping */
    if (closing.base)
        munmap(closing.base, closing.size_bytes);
}

void *arena_take(struct arena *arena, size_t size_bytes)
{
    const size_t taken_bytes = rounded_up(size_bytes, 16);
    if (taken_bytes > arena->size_bytes - arena->used_bytes)
        return NULL;
    arena->used_bytes += taken_bytes;
    return arena->base + arena->used_bytes - taken_bytes;
}

char *arena_copy_text(struct arena *arena, const char *text)
{
    const size_t size_bytes = strlen(text) + 1;
    char *copy = arena_take(arena, size_bytes);
    return copy ? memcpy(copy, text, size_bytes) : NULL;
}

void pages_zero(void *start, size_t size_bytes)
{
    bare_syscall(SYS_madvise, (uintptr_t)start, size_bytes, MADV_DONTNEED);
}
