/* The small text files of /proc and of cgroups. */
#ifndef OOMEN_AGENT_OS_SYSTEM_FILES_H
#define OOMEN_AGENT_OS_SYSTEM_FILES_H

#include "agent/os/descriptor.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* -1 if it cannot be opened. The name may be absolute when the folder is "". */
int system_file_open(const char *folder, const char *name);

/* The same as a stream, or NULL. */
FILE *system_file_open_lines(const char *folder, const char *name);

/* The same, for a file that stays open. */
struct descriptor system_file_keep(const char *folder, const char *name);

/* Reads it from its start, with a terminator. False if there is nothing, or the application has closed it. */
bool system_file_read(struct descriptor *file, char *text, size_t size_bytes);
bool system_file_read_path(const char *path, char *text, size_t size_bytes);

/* The one number in a file, or the number after a key at the start of a line; UNKNOWN if there is none, as for "max".
 */
uint64_t system_file_number(struct descriptor *file);
uint64_t system_file_number_at(const char *folder, const char *name);
uint64_t system_text_number(const char *text, const char *key);

#endif
