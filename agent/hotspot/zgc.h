/* ZGC's use of memory, its coloured references and its pages.
 *
 * ZGC corrects a reference only when a thread loads it or the next marking meets it. Until then its colour says that
 * it is stale, and a forwarding table says where the object went. Those tables and the pages' descriptions are freed as
 * the collector goes, so only the helper process may read them. An object has one address here, whichever view maps it.
 */
#ifndef OOMEN_AGENT_HOTSPOT_ZGC_H
#define OOMEN_AGENT_HOTSPOT_ZGC_H

#include "agent/hotspot/heap_shape.h"
#include "agent/hotspot/vmstructs.h"

/* For spaces.c. The figures can be read in any context. */
void zgc_open_usage(struct vm_lookup *lookup);
void zgc_read_usage(struct heap_usage *usage);

/* The part of the heap that only the collector may use. 0 under another collector. */
uint64_t zgc_reserve_bytes(void);

/* Sets the heap's addresses if references can be followed, which is from JDK 17. */
void zgc_open(struct vm_lookup *lookup, uintptr_t an_object);

/* For the self-test: each colour is either good or bad. True under another collector. */
bool zgc_masks_agree(void);

/* Any context. 0 if the object may have moved since the reference was last corrected. */
uintptr_t zgc_address_if_good(uintptr_t reference);

/* Any context. Generational ZGC colours its nulls too. */
static inline bool zgc_is_null(uintptr_t reference)
{
    return reference >> 16U == 0;
}

/* At the end of each pause, on the VM thread: true if objects begin to move now. */
bool zgc_began_to_move(void);

/* The rest is for the helper process. */

/* Where the object is now. Under another collector, the reference itself. */
uintptr_t zgc_follow(uintptr_t reference);

/* The same for a word that may be anything. 0 unless it has the colour of a reference. */
uintptr_t zgc_follow_guess(uintptr_t word);

/* Generational ZGC keeps addresses on stacks without a colour, so they may be stale. 0 if nothing moved from there. */
uintptr_t zgc_moved_to(uintptr_t address);

bool zgc_is_moving(void);
struct span zgc_page_at(uintptr_t address);

#endif
