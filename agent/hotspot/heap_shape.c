#include "agent/hotspot/heap_shape.h"

struct heap_shape heap_shape;
