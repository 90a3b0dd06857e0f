/* Any message of the trace as JSON, with the names that proto/ gives its fields. Absent fields are left out. */
#ifndef OOMEN_COLLECTOR_JSON_MESSAGE_H
#define OOMEN_COLLECTOR_JSON_MESSAGE_H

#include <jansson.h>
#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <stdio.h>

/* Writes it compactly, building no tree: a full trace has twenty million numbers. False on failure. */
bool json_message_write(FILE *out, const ProtobufCMessage *message);

/* The same as a new reference; NULL when out of memory. */
json_t *json_message(const ProtobufCMessage *message);

#endif
