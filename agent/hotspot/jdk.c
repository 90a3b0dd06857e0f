#include "agent/hotspot/jdk.h"

#include "agent/os/numbers.h"

#include "agent/os/cpu.h"
#include <stddef.h>

static const struct unsafe_names SUN_UNSAFE = {"sun/misc/Unsafe", "allocateMemory", "reallocateMemory"};
static const struct unsafe_names JDK_UNSAFE = {"jdk/internal/misc/Unsafe", "allocateMemory0", "reallocateMemory0"};

/* A row holds from its JDK until the next row's. The columns are in the order of struct jdk_traits. */
static const struct jdk_traits rows[] = {
    {8, -7, -6, false, 0, true, true, false, false, 44, &SUN_UNSAFE},
    {9, -8, -7, false, 0, true, true, false, false, 0, &JDK_UNSAFE},
    {11, -8, -7, false, 0, true, true, true, true, 32, &JDK_UNSAFE},
    {12, -8, -7, false, 0, true, true, true, true, 0, &JDK_UNSAFE},
    {16, -8, -7, false, 0, true, true, true, false, 0, &JDK_UNSAFE},
    {20, -8, -7, false, 1, true, true, true, false, 0, &JDK_UNSAFE},
    {21, -8, -7, true, 1, true, true, true, false, 0, &JDK_UNSAFE},
    {23, -8, -7, true, 1, false, true, true, false, 0, &JDK_UNSAFE},
    {27, -8, -7, true, 1, false, false, true, false, 0, &JDK_UNSAFE},
};

struct jdk_traits jdk;

void jdk_choose(uint32_t feature)
{
    for (size_t i = 0; i < COUNT_OF(rows) && rows[i].feature <= feature; i++)
        jdk = rows[i];
    jdk.feature = feature;
    if (feature >= 9) {
        jdk.bcp_slot -= CPU_INTERPRETER_PADDING_SLOTS;
        jdk.locals_slot -= CPU_INTERPRETER_PADDING_SLOTS;
    }
}
