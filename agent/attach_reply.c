#include "agent/attach_reply.h"

#include "agent/heap/walker.h"
#include "agent/os/clock.h"
#include "agent/os/numbers.h"
#include "agent/probes/areas.h"
#include "agent/probes/buffers.h"
#include "agent/probes/identity.h"
#include "agent/recorder/recorder.h"
#include "agent/shared/host.h"
#include "agent/sinks/log.h"
#include "proto/segment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WALK_ATTEMPTS = 8, OUTLINE_ATTEMPTS = 3, RETRY_MS = 25, WALK_MAX_S = 600, RECORDER_WAIT_S = 2 };

struct reply {
    struct identity identity;
    struct area_readings areas;
    char trace_path[OPTION_TEXT_BYTES];
    char note[NAME_BYTES];
};

/* NULL unless oomen has put a ring beside the reply. */
static struct outline_ring *map_ring(const char *reply_path)
{
    char path[OPTION_TEXT_BYTES + sizeof OUTLINE_SUFFIX];
    (void)snprintf(path, sizeof path, "%s" OUTLINE_SUFFIX, reply_path);
    const int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct stat file;
    uint32_t version = 0;
    const bool is_ring = fstat(fd, &file) == 0 && file.st_size == sizeof(struct outline_ring) &&
                         file.st_uid == geteuid() && pread(fd, &version, sizeof version, 0) == sizeof version &&
                         version == OUTLINE_VERSION;
    void *ring =
        is_ring ? mmap(NULL, sizeof(struct outline_ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    close(fd);
    if (is_ring)
        unlink(path); /* so that nothing is left of it even if oomen is killed */
    return ring == MAP_FAILED ? NULL : ring;
}

/* An outline makes a walk longer, and so likelier to be spoiled. The later attempts do without. Only the helper process
 * touches the ring, as a file that someone cuts short would fault its reader. */
static struct walk_outcome walk_until_sound(const char *reply_path, bool *has_outline)
{
    struct outline_ring *ring = map_ring(reply_path);
    struct walk_outcome outcome = {0};
    for (uint32_t attempt = 0; attempt < WALK_ATTEMPTS && !outcome.result && walker_is_possible(); attempt++) {
        usleep(attempt * (uint32_t)MS_US(RETRY_MS));
        *has_outline = ring && attempt < OUTLINE_ATTEMPTS;
        outcome = walker_run(&(struct walk_order){WALK_BESIDE, SECONDS_US(WALK_MAX_S), true,
                                                  .ring = *has_outline ? ring : NULL, .is_awaited = true});
    }
    if (ring)
        munmap(ring, sizeof *ring);
    return outcome;
}

static void append(struct segment *segment, Oomen__Record *record)
{
    record->at_us = clock_us();
    segment_append(segment, record);
}

static void fill(struct segment *segment, struct reply *reply, const char *path, bool is_inspection)
{
    areas_read(&reply->areas, true); /* the walker needs to know how much memory it may take */
    bool has_outline = false;
    const struct walk_outcome outcome = is_inspection ? walk_until_sound(path, &has_outline) : (struct walk_outcome){0};
    recorder_trace_path(reply->trace_path, sizeof reply->trace_path);
    Oomen__Jvm *jvm = identity_read(&reply->identity, reply->trace_path);
    if (outcome.why_not && jvm->n_notes < NOTES_MAX) {
        (void)snprintf(reply->note, sizeof reply->note, "There are no holders: %s.", outcome.why_not);
        jvm->notes[jvm->n_notes++] = reply->note;
    }
    append(segment, RECORD_OF(checkpoint, CHECKPOINT, &(Oomen__Checkpoint)OOMEN__CHECKPOINT__INIT));
    append(segment, RECORD_OF(jvm, JVM, jvm));
    append(segment, RECORD_OF(snapshot, SNAPSHOT, &reply->areas.snapshot));
    if (outcome.result) {
        SET(&outcome.result->walk, is_outlined, has_outline);
        append(segment, RECORD_OF(walk, WALK, &outcome.result->walk));
        walker_free(outcome.result);
    }
}

void attach_reply_write(JNIEnv *jni, const char *path, bool is_inspection)
{
    buffers_poll(jni);
    inbox_sync(clock_us() + SECONDS_US(RECORDER_WAIT_S));
    struct reply *reply = malloc(sizeof *reply);
    struct segment *segment = reply ? segment_new(clock_ns(), segment_capacity_for(MIB(64)), clock_us()) : NULL;
    size_t size_bytes = 0;
    const uint8_t *data = NULL;
    if (segment) {
        fill(segment, reply, path, is_inspection);
        data = segment_data(segment, &size_bytes);
    }
    const int file = segment ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (file < 0 || write(file, data, size_bytes) != (ssize_t)size_bytes)
        log_say("cannot answer in %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    segment_free(segment);
    free(reply);
}
