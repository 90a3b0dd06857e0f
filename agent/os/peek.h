/* Reads memory by address. The plain reads check nothing: their caller knows the memory to be mapped, or runs in the
 * helper process. All of it is safe in any context. */
#ifndef OOMEN_AGENT_OS_PEEK_H
#define OOMEN_AGENT_OS_PEEK_H

#include <stdbool.h>
#include <stdint.h>

static inline uintptr_t peek_word(uintptr_t address)
{
    return *(const volatile uintptr_t *)address;
}

static inline uint32_t peek_u32(uintptr_t address)
{
    return *(const volatile uint32_t *)address;
}

static inline int32_t peek_i32(uintptr_t address)
{
    return *(const volatile int32_t *)address;
}

static inline uint16_t peek_u16(uintptr_t address)
{
    return *(const volatile uint16_t *)address;
}

static inline uint8_t peek_u8(uintptr_t address)
{
    return *(const volatile uint8_t *)address;
}

/* For memory that may be gone: false instead of a fault, at the price of a system call. */
bool peek_safely(uintptr_t address, uintptr_t *word);

/* For an address that may be nonsense, but whose memory is not going away. Unlike the above, no sandbox refuses it. */
bool is_readable(uintptr_t address);

#endif
