#include "collector/health.h"

#include <inttypes.h>
#include <stdio.h>

#define NOTE(health, ...) snprintf((health).notes[(health).note_count++], HEALTH_NOTE_BYTES, __VA_ARGS__)

struct recording_health health_check(struct trace_reader *reader, bool is_live)
{
    const size_t count = trace_reader_count(reader);
    const struct segment_header *last = &trace_reader_segment(reader, count - 1)->header;
    const struct trace_damage damage = trace_reader_verify(reader);
    struct recording_health health = {.dropped = (uint64_t)last->lost_segments + damage.damaged_segments};
    const uint64_t made = last->sequence + 1ULL;
    health.thinned = made > count + health.dropped ? made - count - health.dropped : 0;

    if (last->lost_segments > 0)
        NOTE(health,
             "The trace has gaps: all or part of %" PRIu32 " segment%s never reached it, "
             "as when the disk is full or the collector is away.",
             last->lost_segments, last->lost_segments == 1 ? "" : "s");
    if (damage.damaged_segments > 0)
        NOTE(health,
             "The trace is damaged in %" PRIu32 " segment%s, first at byte %" PRIu64
             ". Only the sound records were used.",
             damage.damaged_segments, damage.damaged_segments == 1 ? "" : "s", damage.first_at_bytes);
    if (trace_reader_refusal(reader))
        NOTE(health, "A record that %s was skipped.", trace_reader_refusal(reader));
    health.is_damaged = damage.damaged_segments > 0;
    health.is_torn = damage.torn && !is_live;
    if (health.is_torn)
        NOTE(health, "The trace is torn: it ends within a record. All before that was used.");
    return health;
}
