/* Checks our frame decoder against GetStackTrace while it is in use, and turns it off at the first difference.
 *
 * Until it has agreed on compiled frames it runs only in the sibling, and samples take their stacks from JVMTI. After
 * that a small share of the stacks is compared. */
#ifndef OOMEN_AGENT_PROBES_REFEREE_H
#define OOMEN_AGENT_PROBES_REFEREE_H

#include <jni.h>
#include <stdbool.h>

/* From a JVMTI event, with HOTSPOT_FRAMES on. True if the decoder may be used for this stack. */
bool referee_allows(JNIEnv *jni);

#endif
