/* Small arithmetic that the whole agent uses: bounds, hashing and chance. Safe in any context. */
#ifndef OOMEN_AGENT_OS_NUMBERS_H
#define OOMEN_AGENT_OS_NUMBERS_H

#include <stdint.h>

#define KIB(n) ((uint64_t)(n) << 10U)
#define MIB(n) ((uint64_t)(n) << 20U)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* For a quantity that could not be read. */
#define UNKNOWN UINT64_MAX

static inline uint64_t known_or(uint64_t value, uint64_t otherwise)
{
    return value == UNKNOWN ? otherwise : value;
}

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t most(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t clamped(uint64_t value, uint64_t low, uint64_t high)
{
    return least(most(value, low), high);
}

/* a - b, or 0. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static inline uint64_t distance(uint64_t a, uint64_t b)
{
    return most(a, b) - least(a, b);
}

/* The unit is a power of two. */
static inline uint64_t rounded_down(uint64_t value, uint64_t unit)
{
    return value & ~(unit - 1);
}

static inline uint64_t rounded_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
    const __uint128_t product = (__uint128_t)(a ^ 0xa0761d6478bd642fULL) * (b ^ 0xe7037ed1a0b428dbULL);
    return (uint64_t)product ^ (uint64_t)(product >> 64U);
}

/* Uniform in (0, 1]. Any state will do. */
static inline double chance_draw(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15ULL;
    return (double)((hash_pair(*state, *state) >> 11U) + 1) / 9007199254740992.0;
}

/* Sets an optional field of a message, unless the value is UNKNOWN. */
#define SET_KNOWN(message, field, value)                                                                               \
    do {                                                                                                               \
        const uint64_t known_value = (value);                                                                          \
        (message)->has_##field = known_value != UNKNOWN;                                                               \
        (message)->field = (__typeof__((message)->field))(known_value == UNKNOWN ? 0 : known_value);                   \
    } while (0)

#define SET(message, field, value) ((message)->has_##field = 1, (message)->field = (value))

#endif
