#include "agent/shared/walk_state.h"

struct walk_state walk_state;
