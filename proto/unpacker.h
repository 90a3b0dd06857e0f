/* Turns untrusted bytes into a Record, within a fixed amount of memory.
 *
 * A few packed bytes can ask for a large structure, so records are unpacked into one arena that each reuses. It grows
 * only as far as the largest record needs. */
#ifndef OOMEN_PROTO_UNPACKER_H
#define OOMEN_PROTO_UNPACKER_H

#include "proto/frame.h"

/* A site refers to its names by number, so without the last two a small trace could ask for an endless report. The
 * agent keeps to 511 bytes and 256 frames. */
enum { UNPACKER_MAX_BYTES = 16 * 1024 * 1024, UNPACKER_MAX_NAME_BYTES = 1024, UNPACKER_MAX_FRAMES = 1024 };

struct unpacker;

/* NULL when out of memory. */
struct unpacker *unpacker_new(void);
void unpacker_free(struct unpacker *unpacker);

/* The frame's record, borrowed until the next call. NULL if it is malformed or past a limit. */
const Oomen__Record *unpacker_unpack(struct unpacker *unpacker, const struct frame *frame);

/* Why a record was last refused, to follow "a record that". NULL if none has been. */
const char *unpacker_refusal(const struct unpacker *unpacker);

#endif
