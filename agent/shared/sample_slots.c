#include "agent/shared/sample_slots.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/objects.h"
#include "agent/os/clock.h"
#include "agent/shared/gc_epoch.h"
#include "agent/shared/worker_requests.h"

enum {
    ADDRESS_TAG = 4, /* handles use the two bits below it, and objects are aligned to 8 */
    RELEASED_MAX = 1 << 14,
};

static _Atomic uintptr_t occupants[SAMPLE_SLOTS];
static _Atomic size_t heap_extent;

/* What the JVM worker learnt from JNI: the occupant that it found cleared. */
static _Atomic uintptr_t found_cleared[SAMPLE_SLOTS];
static _Atomic uint32_t checked_cycles;
static _Atomic uint32_t checks_asked, checks_done;

/* From the recorder to the JVM worker. */
static uintptr_t released[RELEASED_MAX];
static _Atomic uint64_t released_count, deleted_count;

void sample_slots_set(size_t slot, enum handle_kind kind, uintptr_t handle)
{
    if (!hotspot_has(HOTSPOT_OBJECTS))
        found_cleared[slot] = 0;
    occupants[slot] = kind == HANDLE_HUMONGOUS ? handle | ADDRESS_TAG : handle;
    if (slot < HEAP_SAMPLE_SLOTS && slot >= heap_extent)
        heap_extent = slot + 1;
}

void sample_slots_clear(size_t slot)
{
    occupants[slot] = 0;
}

bool sample_slots_is_gone(size_t slot)
{
    return hotspot_has(HOTSPOT_OBJECTS) ? handle_is_cleared((jweak)occupants[slot])
                                        : found_cleared[slot] == occupants[slot];
}

bool sample_slots_release(uintptr_t weak_handle)
{
    if (released_count - deleted_count == RELEASED_MAX)
        return false;
    released[released_count % RELEASED_MAX] = weak_handle;
    released_count++;
    return true;
}

uint32_t sample_slots_known_cycles(void)
{
    return hotspot_has(HOTSPOT_OBJECTS) ? gc_progress().cycles_ended : checked_cycles;
}

void sample_slots_await_check(uint64_t deadline_us)
{
    if (hotspot_has(HOTSPOT_OBJECTS))
        return;
    const uint32_t asked = ++checks_asked;
    worker_request(WORKER_UPKEEP);
    for (uint32_t done; (done = checks_done) != asked && wait_while(&checks_done, done, deadline_us);) {
    }
}

size_t sample_slots_heap_extent(void)
{
    return heap_extent;
}

uintptr_t sample_slots_occupant(size_t slot)
{
    return occupants[slot];
}

uintptr_t sample_slots_object(uintptr_t occupant)
{
    if (!occupant || occupant & ADDRESS_TAG)
        return occupant & ~(uintptr_t)ADDRESS_TAG;
    return handle_is_cleared((jweak)occupant) ? 0 : handle_object((jweak)occupant);
}

uintptr_t sample_slots_follow(uintptr_t occupant)
{
    return !occupant || occupant & ADDRESS_TAG ? sample_slots_object(occupant) : handle_follow((jweak)occupant);
}

bool sample_slots_need_upkeep(void)
{
    return released_count - deleted_count > RELEASED_MAX / 8 ||
           sample_slots_known_cycles() != gc_progress().cycles_ended;
}

void sample_slots_keep_up(JNIEnv *jni)
{
    for (; deleted_count < released_count; deleted_count++)
        (*jni)->DeleteWeakGlobalRef(jni, (jweak)released[deleted_count % RELEASED_MAX]);
    const uint32_t cycles = gc_progress().cycles_ended;
    const uint32_t asked = checks_asked;
    if (hotspot_has(HOTSPOT_OBJECTS) || (cycles == checked_cycles && asked == checks_done))
        return;
    /* Only this thread deletes handles, so one that it reads from a slot stays valid. From JDK 11, IsSameObject does
     * not keep the object alive. */
    for (size_t slot = 0; slot < SAMPLE_SLOTS; slot++) {
        const uintptr_t occupant = occupants[slot];
        if (occupant && (*jni)->IsSameObject(jni, (jweak)occupant, NULL))
            found_cleared[slot] = occupant;
    }
    checked_cycles = cycles;
    checks_done = asked;
    wake_all(&checks_done);
    inbox_wake();
}
