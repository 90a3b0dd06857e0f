/* Gives the records of older traces the typed facts that agents now write. This is the only code that reads a
 * collector's name, or the words of a message, a cause or a root. A fact that a record has is never changed. */
#ifndef OOMEN_MODEL_STORE_UPGRADE_H
#define OOMEN_MODEL_STORE_UPGRADE_H

#include "proto/oomen.pb-c.h"

#include <stdbool.h>

bool upgrade_applies_to(Oomen__Record__BodyCase body);

/* The record is an owned message. False when out of memory. */
bool upgrade_record(Oomen__Record *record);

#endif
