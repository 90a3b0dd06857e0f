#include "model/render/advice.h"

#include "model/render/known_owners.h"
#include "model/render/names.h"
#include "model/render/owner_text.h"
#include "proto/jni_site.h"

#include <math.h>
#include <string.h>

/* The setting that limits an area. */
static const char *limit_name(Oomen__Area area, size_t thread_limit)
{
    static const char *const thread_limits[] = {
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_CGROUP_PIDS] = "pids limit on the container",
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_USER_PROCESSES] = "ulimit -u",
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_ADDRESS_SPACE] = "ulimit -v (or a smaller -Xss)",
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_SYSTEM] = "system limit on threads",
    };
    switch (area) {
    case OOMEN__AREA__AREA_HEAP:
        return "-Xmx";
    case OOMEN__AREA__AREA_METASPACE:
        return "-XX:MaxMetaspaceSize";
    case OOMEN__AREA__AREA_CLASS_SPACE:
        return "-XX:CompressedClassSpaceSize";
    case OOMEN__AREA__AREA_CODE_CACHE:
        return "-XX:ReservedCodeCacheSize";
    case OOMEN__AREA__AREA_DIRECT:
        return "-XX:MaxDirectMemorySize";
    case OOMEN__AREA__AREA_MAPPED:
        return "ulimit -v or vm.max_map_count";
    case OOMEN__AREA__AREA_THREADS:
        return thread_limit > 0 && thread_limit < sizeof thread_limits / sizeof *thread_limits
                   ? thread_limits[thread_limit]
                   : "limit on threads";
    default:
        return "memory limit on the process";
    }
}

static const Oomen__Suspect *first_suspect(const struct diagnosis *diagnosis)
{
    return diagnosis->suspects.count > 0 ? &diagnosis->suspects.ranked[0] : NULL;
}

static void add_unpinning(struct text *text, const Oomen__Owner *owner)
{
    text_add(text, "Old class loaders cannot be unloaded while %s refers to them. ",
             names_short_field(owner->field).text);
    if (owner_text_is_threads(owner)) {
        text_add(text, "Stop those threads when the code that started them is unloaded.");
    } else if (owner->root == OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL) {
        text_add(text, "Call remove() on the thread-local when each piece of work ends.");
    } else {
        text_add(text, "Remove their entries when their code is unloaded, or reuse one loader.");
    }
}

static void add_for_tenant(struct text *text, const Oomen__Suspect *suspect)
{
    text_add(text, "%s",
             !suspect ? "Look at the container's memory.stat: the memory is not the JVM's."
             : names_is_tmpfs(suspect)
                 ? "Files in a tmpfs count as memory: delete them, or write them to a disk."
                 : "End the container's other processes when their work is done, or run fewer at once.");
}

static void add_remedy(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Suspect *suspect = first_suspect(diagnosis);
    const Oomen__Owner *owner = suspect ? suspect->owner : NULL;
    const Oomen__Area area = diagnosis->area;
    if (owner && diagnosis->reason == REASON_LOADERS_PINNED) {
        add_unpinning(text, owner);
    } else if (area == OOMEN__AREA__AREA_THREADS || (owner && owner_text_is_threads(owner))) {
        text_add(text, "Shut the threads down, or share one pool.");
    } else if (area == OOMEN__AREA__AREA_METASPACE || area == OOMEN__AREA__AREA_CLASS_SPACE ||
               area == OOMEN__AREA__AREA_CODE_CACHE) {
        text_add(text, "Reuse the generated classes, or let their loaders go.");
    } else if (area == OOMEN__AREA__AREA_DIRECT) {
        text_add(text, "Release or reuse the buffers.");
    } else if (area == OOMEN__AREA__AREA_CONTAINER) {
        add_for_tenant(text, suspect);
    } else if (area == OOMEN__AREA__AREA_MAPPED && !owner) {
        text_add(text, "Unmap the files, or let go of their buffers.");
    } else if (suspect && suspect->class_name && strcmp(suspect->class_name, JNI_SITE_CLASS) == 0) {
        text_add(text, "The JVM keeps this memory for that native method's JNI calls. Delete each global reference, "
                       "and release the elements of each array and string.");
    } else if (area == OOMEN__AREA__AREA_NATIVE) {
        text_add(text, "Close or free what owns the memory.");
    } else if (!owner) {
        text_add(text, "Bound or clear what holds the memory.");
    } else if (owner->root == OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL && owner->is_root) {
        text_add(text, "Call remove() on the thread-local when each piece of work ends, or clear its value then.");
    } else {
        text_add(text, "Put a limit on %s, or remove from it what is no longer needed.",
                 names_short_field(owner->field).text);
        if (owner->root == OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL) {
            text_add(
                text,
                " It lies in a thread-local's value, which lives as long as its thread unless remove() is called.");
        }
    }
}

static void add_relief(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Suspect *suspect = first_suspect(diagnosis);
    if (diagnosis->reason == REASON_BOUND_TOO_LARGE) {
        text_add(text, "Lower the bound of %s: its bound of %s needs %s.",
                 names_short_field(suspect->owner->field).text,
                 text_count_of((double)suspect->owner->bound, "entry", "entries").text,
                 text_size(diagnosis->suspects.bound_bytes).text);
    } else if (diagnosis->reason == REASON_RUNNING_WORK) {
        text_add(text, "Do that work in smaller pieces, or less of it at once.");
    } else if (diagnosis->reason == REASON_DISTINCT_CLASSES) {
        text_add(text, "Nothing is leaking: each class is a different one.");
    } else if (diagnosis->area == OOMEN__AREA__AREA_CONTAINER) {
        add_for_tenant(text, suspect);
    } else if (suspect && suspect->owner) {
        text_add(text, "Keep less in %s, or put a limit on it.", names_short_field(suspect->owner->field).text);
    } else {
        text_add(text, "Bound the work in flight, or keep less.");
    }
}

static void add_more_memory(struct text *text, const struct diagnosis *diagnosis, const char *setting,
                            Oomen__Area limited)
{
    const double limit =
        limited == OOMEN__AREA__AREA_PROCESS ? diagnosis->around.process_limit : diagnosis->stated_limit;
    /* Only a part of metaspace's limit is usable. */
    const bool is_of_classes = limited == OOMEN__AREA__AREA_METASPACE || limited == OOMEN__AREA__AREA_CLASS_SPACE;
    if (diagnosis->more_memory == OOMEN__MORE_MEMORY__MORE_MEMORY_HELPS) {
        text_add(text, " A larger %s would help.", setting);
    } else if (diagnosis->more_memory != OOMEN__MORE_MEMORY__MORE_MEMORY_BUYS_TIME) {
        text_add(text,
                 " Whether a larger %s would help cannot be told. Double it once: if the use then levels off or the "
                 "work finishes, it was too small; if it fills again, this is a leak.",
                 setting);
    } else if (diagnosis->growth && !isnan(limit)) {
        text_add(text, " A larger %s only buys time: %s for each further %s.", setting,
                 text_duration((is_of_classes ? diagnosis->forecast.limit : limit) / diagnosis->growth->per_s).text,
                 text_amount(limited, limit).text);
    } else {
        text_add(text, " A larger %s only buys time.", setting);
    }
}

static void add_for_inspection(struct text *text, const struct diagnosis *diagnosis, const char *known)
{
    text_add(text, "One look cannot tell whether that is meant.");
    if (!first_suspect(diagnosis)) {
        return;
    }
    text_add(text, " If it is not: ");
    if (known) {
        text_add(text, "%s", known);
    } else {
        (diagnosis->reason == REASON_RUNNING_WORK ? add_relief : add_remedy)(text, diagnosis);
    }
}

void advice_add(struct text *text, const struct diagnosis *diagnosis)
{
    const bool process_comes_first =
        diagnosis->limited_area == OOMEN__AREA__AREA_HEAP &&
        (diagnosis->is_of_process || (diagnosis->stage < STAGE_FAILED && diagnosis->around.limits_overlap));
    const Oomen__Area limited = process_comes_first || area_is_charged(diagnosis->limited_area)
                                    ? OOMEN__AREA__AREA_PROCESS
                                    : diagnosis->limited_area;
    const Oomen__Account *account = diagnosis->around.account;
    const bool is_machine =
        limited == OOMEN__AREA__AREA_PROCESS && account && account->limit_kind == OOMEN__LIMIT_KIND__LIMIT_MACHINE;
    const char *setting =
        is_machine ? "amount of memory in the machine" : limit_name(limited, diagnosis->around.thread_limit);
    const char *known = first_suspect(diagnosis) && diagnosis->reason != REASON_DISTINCT_CLASSES
                            ? known_owners_advice(first_suspect(diagnosis))
                            : NULL;
    if (diagnosis->stage == STAGE_INSPECTED) {
        add_for_inspection(text, diagnosis, known);
        return;
    }
    switch (diagnosis->pattern) {
    case OOMEN__PATTERN__PATTERN_HEALTHY:
        text_add(text, "Nothing to do.");
        return;
    case OOMEN__PATTERN__PATTERN_RECURSION:
        text_add(text, "Break the cycle. A larger -Xss helps only if the recursion has an end.");
        return;
    case OOMEN__PATTERN__PATTERN_OVERSIZED_ALLOCATION:
        text_add(text, "Check the size before allocating, or work in pieces. ");
        if (diagnosis->more_memory == OOMEN__MORE_MEMORY__MORE_MEMORY_NO) {
            text_add(text, "No %s allows an array that long.", setting);
        } else {
            text_add(text, "A larger %s helps only if that size was meant.", setting);
        }
        return;
    case OOMEN__PATTERN__PATTERN_FRAGMENTATION:
        text_add(text, "glibc keeps what is freed in each thread's own arena. Set MALLOC_ARENA_MAX=2 in the "
                       "environment, or preload jemalloc.");
        return;
    case OOMEN__PATTERN__PATTERN_GROWTH:
        text_add(text,
                 "A cache that is filling looks the same. If this should have levelled off by now, it is a leak.");
        return;
    case OOMEN__PATTERN__PATTERN_OVERLOAD:
        if (process_comes_first && !diagnosis->growth) {
            text_add(text, "Lower -Xmx, or raise the %s.", setting);
            return;
        }
        break;
    default:
        break;
    }
    if (known && diagnosis->reason != REASON_BOUND_TOO_LARGE) {
        text_add(text, "%s", known);
    } else if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_LEAK) {
        add_remedy(text, diagnosis);
    } else {
        add_relief(text, diagnosis);
    }
    add_more_memory(text, diagnosis, setting, limited);
}

void advice_add_harmless_if(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Suspect *suspect = first_suspect(diagnosis);
    if (diagnosis->stage != STAGE_WARNING || !diagnosis->growth || !suspect || !suspect->owner) {
        return;
    }
    const char *field = suspect->owner->field;
    if (diagnosis->reason == REASON_BOUND_TOO_LARGE) {
        text_add(text, "Its bound of %s needs %s.",
                 text_count_of((double)suspect->owner->bound, "entry", "entries").text,
                 text_size(diagnosis->suspects.bound_bytes).text);
    } else if (diagnosis->reason == REASON_RUNNING_WORK) {
        text_add(text, "This is harmless if that work finishes in time.");
    } else if (diagnosis->area == OOMEN__AREA__AREA_HEAP && diagnosis->reason != REASON_LOADERS_PINNED &&
               !owner_text_is_threads(suspect->owner) && !diagnosis->growth->will_resize) {
        const char *name = names_without_package(field + names_label_length(field));
        text_add(text, "This is harmless if it has a limit of its own that fits; expect=%.*s:SIZE declares one.",
                 (int)strcspn(name, " "), name);
    }
}
