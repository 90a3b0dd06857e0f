/* Well-known owners, each with the setting or habit that cures it. They only add advice: ranking never uses them. */
#ifndef OOMEN_MODEL_RENDER_KNOWN_OWNERS_H
#define OOMEN_MODEL_RENDER_KNOWN_OWNERS_H

#include "model/explain/diagnosis.h"

/* NULL if neither the suspect's owner nor the step before or after it is a known one. */
const char *known_owners_advice(const Oomen__Suspect *suspect);

#endif
