/* This process's children and theirs, and the files that they have open, from /proc. */
#ifndef OOMEN_AGENT_OS_DESCENDANTS_H
#define OOMEN_AGENT_OS_DESCENDANTS_H

#include "proto/names.h"
#include <stdbool.h>
#include <stdint.h>

enum { DESCENDANTS_MAX = 256 };

/* The first is this process. */
struct family {
    size_t count;
    uint32_t pids[DESCENDANTS_MAX];
};

bool pid_is_among(uint32_t pid, const uint32_t *pids, size_t count);

/* One system call. */
bool descendants_exist(void);

/* Brings the list up to date. It reads a file for every process of the machine. */
void descendants_find(struct family *family);

typedef bool file_test(int fd);

/* Finds a plain file that the process has opened with all of these flags, and that passes the test. */
bool descendant_find_file(uint32_t pid, uint32_t flags, file_test *test, struct name *file_path);

#endif
