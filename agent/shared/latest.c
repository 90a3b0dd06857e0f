#include "agent/shared/latest.h"

#include "agent/os/numbers.h"

struct latest latest = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
