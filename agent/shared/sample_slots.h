/* The heap objects and classes that are being tracked, as the recorder shares them with other threads.
 *
 * The recorder fills and empties the slots. A GC callback or the sibling may read them at any time. The recorder may
 * not call the JVM, so it hands the weak handles that it is done with to the envoy. */
#ifndef OOMEN_AGENT_SHARED_SAMPLE_SLOTS_H
#define OOMEN_AGENT_SHARED_SAMPLE_SLOTS_H

#include "agent/shared/inbox.h"

#include <jni.h>

enum { HEAP_TETHERS = 8192, CLASS_TETHERS = 2048, TETHER_SLOTS = HEAP_TETHERS + CLASS_TETHERS };

/* Recorder thread. */
void tethers_set(size_t slot, enum tether_kind kind, uintptr_t tether);
void tethers_clear(size_t slot);
bool tethers_is_gone(size_t slot);

/* False if the envoy is so far behind that the handle must be offered again later. */
bool tethers_release(uintptr_t weak_handle);

/* The number of completed collections that tethers_is_gone reflects. */
uint32_t tethers_known_cycles(void);

/* One more than the highest heap slot ever used. */
size_t tethers_heap_extent(void);

/* A value that tells one occupant of a slot from the next, 0 if it is empty, and that occupant's address, 0 if it is
 * gone. The second needs HOTSPOT_OBJECTS, and a pause or the sibling. */
uintptr_t tethers_occupant(size_t slot);
uintptr_t tethers_object(uintptr_t occupant);
uintptr_t tethers_follow(uintptr_t occupant); /* in the sibling, where it also finds what ZGC has moved */

/* Envoy thread: deletes the released handles and, where they cannot be read directly, asks JNI which are cleared. */
void tethers_tend(JNIEnv *jni);
bool tethers_need_tending(void);

#endif
