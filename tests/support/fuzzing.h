/* What the libFuzzer targets in tests/fuzz/ share. */
#ifndef OOMEN_TESTS_SUPPORT_FUZZING_H
#define OOMEN_TESTS_SUPPORT_FUZZING_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

/* Puts a first input into the corpus in $OOMEN_FUZZ_CORPUS, if that is set. */
void fuzzing_seed(const char *name, const void *data, size_t size_bytes);

/* Seeds the corpus with short segments drawn from a few runs, each behind the prefix. */
void fuzzing_seed_segments(const uint8_t *prefix, size_t prefix_bytes);

/* Mends the checksums of the segment at data, or no mutation would ever get past them. Returns its size. */
size_t fuzzing_reseal(uint8_t *data, size_t size_bytes);

#endif
