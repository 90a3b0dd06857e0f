/* A descriptor that stays open for long in a process whose other code knows nothing of it.
 *
 * That code may have closed stdin, stdout or stderr, whose numbers we would then get; or it may close every descriptor,
 * and get ours for a file of its own. Neither side must then write into the other's file.
 * It may also fork, and the child must not keep the trace's lock or the collector's connection after the JVM has gone.
 */
#ifndef OOMEN_AGENT_OS_DESCRIPTOR_H
#define OOMEN_AGENT_OS_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/types.h>

struct descriptor {
    int fd; /* -1 while there is none */
    dev_t device;
    ino_t inode;
};

#define DESCRIPTOR_NONE ((struct descriptor){.fd = -1})

/* Takes over fd, under another number if it has a standard stream's. With -1, errno is left as it was. */
struct descriptor descriptor_adopt(int fd);

/* False, after forgetting the number, if it no longer leads to what was adopted. */
bool descriptor_check(struct descriptor *descriptor);

/* Closes it if it is still ours. */
void descriptor_close(struct descriptor *descriptor);

#endif
