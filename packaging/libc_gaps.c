/* Part of the packaged agent only. The headers of old glibc turn standard calls into names of their own.
 * musl lacks these, so the agent brings them along. */
#include <math.h>

// NOLINTBEGIN(*-reserved-identifier)
#define DEFINE_TEST(name, type, test)                                                                                  \
    int name(type value)                                                                                               \
    {                                                                                                                  \
        return test(value);                                                                                            \
    }

DEFINE_TEST(__isnan, double, __builtin_isnan)
DEFINE_TEST(__isnanf, float, __builtin_isnan)
DEFINE_TEST(__finite, double, __builtin_isfinite)
DEFINE_TEST(__finitef, float, __builtin_isfinite)
DEFINE_TEST(__isinf, double, __builtin_isinf_sign)
DEFINE_TEST(__isinff, float, __builtin_isinf_sign)
// NOLINTEND(*-reserved-identifier)
