/* What the spelling of a frame or of a step in a path says about it. */
#ifndef OOMEN_MODEL_STORE_SPELLING_H
#define OOMEN_MODEL_STORE_SPELLING_H

#include "proto/oomen.pb-c.h"

#include <stdbool.h>

/* The index of the first frame or step that is the application's, else of the first in a well-known library. `count`
 * when all are the JDK's, native functions or links that are no fields. */
size_t names_first_own(char *const *names, size_t count);

/* The frame in which a suspect's entries are made: one in its owner's class, if that is the application's, else its
 * first own one. */
size_t names_entry_frame(const Oomen__Suspect *suspect);

/* True when the holder's second path is worth telling: it starts at another root. */
bool names_is_other_root(const Oomen__Holder *holder);

/* True for a step inside one of the JDK's collections. */
bool names_is_collection_field(const char *step);

/* True for a root that is a local variable. */
bool names_is_local(const char *step);

/* The length of the words before a root's qualified name. */
size_t names_label_length(const char *step);

/* "a.b.C.member and more" without "a.b.". Borrowed from `name`. */
const char *names_without_package(const char *name);

/* The same for a local on whichever thread, and for a pool's threads whether one or many are named. Never below 2. */
uint64_t names_owner_key(const char *field);

/* True when the field is `wanted`, or ends in it after a dot, a dollar sign or a space. */
bool names_field_is(const char *field, const char *wanted);

#endif
