#include "collector/heap/outline_drain.h"

#include "collector/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { POLL_US = 200 };

/* Returns how far it has now read. The positions are the agent's, and are not trusted. */
static uint64_t drain_some(struct outline_drain *drain, uint64_t read)
{
    struct outline_ring *ring = drain->ring;
    const uint64_t written = ring->written;
    const uint64_t start = ring->start;
    read = read > start ? read : start;
    if (written <= read)
        return read;
    const uint64_t until_end = OUTLINE_RING_WORDS - read % OUTLINE_RING_WORDS;
    const uint64_t count = written - read < until_end ? written - read : until_end;
    const size_t size_bytes = count * sizeof(uint64_t);
    drain->is_too_large |= written - start > drain->limit_bytes / sizeof(uint64_t);
    errno = ENOSPC;
    if (!drain->is_too_large && !drain->error &&
        pwrite(drain->fd, &ring->words[read % OUTLINE_RING_WORDS], size_bytes,
               (off_t)((read - start) * sizeof(uint64_t))) != (ssize_t)size_bytes)
        drain->error = errno;
    ring->is_refused = drain->is_too_large || drain->error;
    return read + count;
}

static void *run(void *argument)
{
    struct outline_drain *drain = argument;
    uint64_t read = 0;
    for (bool is_last = false; !is_last && !drain->is_too_large && !drain->error;) {
        const bool was_ending = drain->is_ending;
        const uint64_t before = read;
        drain->ring->read = read = drain_some(drain, read);
        is_last = was_ending && read == before;
        if (read == before)
            usleep(POLL_US);
    }
    return NULL;
}

static void begin(struct attach_companion *companion, int ring_fd)
{
    struct outline_drain *drain = (struct outline_drain *)companion;
    /* With its blocks in place, a full disk cannot fault the walker later. */
    drain->error = drain->fd < 0 || ring_fd < 0 ? errno : posix_fallocate(ring_fd, 0, sizeof *drain->ring);
    void *ring =
        drain->error ? MAP_FAILED : mmap(NULL, sizeof *drain->ring, PROT_READ | PROT_WRITE, MAP_SHARED, ring_fd, 0);
    if (ring == MAP_FAILED) {
        drain->error = drain->error ? drain->error : errno;
        return;
    }
    drain->ring = ring;
    const int error = pthread_create(&drain->thread, NULL, run, drain);
    if (error) {
        munmap(ring, sizeof *drain->ring);
        drain->ring = NULL;
        drain->error = error;
        return;
    }
    drain->ring->wants_texts = drain->wants_texts;
    drain->ring->version = OUTLINE_VERSION;
}

static void end(struct attach_companion *companion)
{
    struct outline_drain *drain = (struct outline_drain *)companion;
    struct outline_ring *ring = drain->ring;
    if (!ring)
        return;
    drain->is_ending = true;
    pthread_join(drain->thread, NULL);
    drain->is_whole = ring->is_whole && !drain->is_too_large && !drain->error &&
                      ftruncate(drain->fd, (off_t)((ring->written - ring->start) * sizeof(uint64_t))) == 0;
    drain->alignment_bytes = ring->alignment_bytes;
    drain->reference_bytes = ring->reference_bytes;
    munmap(ring, sizeof *ring);
    drain->ring = NULL;
}

void outline_drain_prepare(struct outline_drain *drain, uint64_t limit_bytes, bool wants_texts)
{
    *drain = (struct outline_drain){{OUTLINE_SUFFIX, begin, end}, limit_bytes, wants_texts, spool_open_nameless()};
}
