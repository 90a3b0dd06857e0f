/* The file that a command was told to write. Like traces, it is closed to other users. */
#ifndef OOMEN_COLLECTOR_OUTPUT_H
#define OOMEN_COLLECTOR_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* stdout for NULL or "-". NULL, after one line on stderr, when it cannot be made or would replace a trace. */
FILE *output_open(const char *path);

/* Closes it, and returns the command's exit status. is_written is what the writer said. */
int output_close(FILE *out, const char *path, bool is_written);

/* In decimal, for exports of millions of numbers, which would spend most of their time in fprintf. */
void output_count(FILE *out, uint64_t value);

#endif
