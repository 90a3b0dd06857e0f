/* The heap objects and classes that are being tracked, as the recorder shares them with other threads.
 *
 * The recorder fills and empties the slots. A GC callback or the helper process may read them at any time. The recorder
 * may not call the JVM, so it hands the weak handles that it is done with to the JVM worker. */
#ifndef OOMEN_AGENT_SHARED_SAMPLE_SLOTS_H
#define OOMEN_AGENT_SHARED_SAMPLE_SLOTS_H

#include "agent/shared/inbox.h"

#include <jni.h>

enum { HEAP_SAMPLE_SLOTS = 8192, CLASS_SAMPLE_SLOTS = 2048, SAMPLE_SLOTS = HEAP_SAMPLE_SLOTS + CLASS_SAMPLE_SLOTS };

/* Recorder thread. */
void sample_slots_set(size_t slot, enum handle_kind kind, uintptr_t handle);
void sample_slots_clear(size_t slot);
bool sample_slots_is_gone(size_t slot);

/* False if the JVM worker is so far behind that the handle must be offered again later. */
bool sample_slots_release(uintptr_t weak_handle);

/* The number of completed collections that sample_slots_is_gone reflects. */
uint32_t sample_slots_known_cycles(void);

/* Where only JNI can tell which samples are gone, waits for the JVM worker to have asked about all that are here now.
 */
void sample_slots_await_check(uint64_t deadline_us);

/* One more than the highest heap slot ever used. */
size_t sample_slots_heap_extent(void);

/* A value that tells one occupant of a slot from the next, 0 if it is empty, and that occupant's address, 0 if it is
 * gone. The second needs HOTSPOT_OBJECTS, and a pause or the helper process. */
uintptr_t sample_slots_occupant(size_t slot);
uintptr_t sample_slots_object(uintptr_t occupant);
uintptr_t sample_slots_follow(uintptr_t occupant); /* in the helper process, where it also finds what ZGC has moved */

/* JVM worker: deletes the released handles and, where they cannot be read directly, asks JNI which are cleared. */
void sample_slots_keep_up(JNIEnv *jni);
bool sample_slots_need_upkeep(void);

/* How a walk reached a sample. */
enum reach { REACH_UNKNOWN, REACH_STRONG, REACH_WEAK, REACH_NONE };

#endif
