#include "model/render/advice.h"

#include "model/render/known_owners.h"
#include "model/render/names.h"
#include "model/render/owner_text.h"
#include "proto/native_kinds.h"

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

static const char *process_limit_name(const struct circumstances *around)
{
    return around->account && around->account->limit_kind == OOMEN__LIMIT_KIND__LIMIT_MACHINE
               ? "amount of memory in the machine"
               : limit_name(OOMEN__AREA__AREA_PROCESS, 0);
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

/* NULL for a block that the application's own code can free. */
static const char *advice_for_kind(const struct diagnosis *diagnosis)
{
    static const char *const advice[NATIVE_KIND_COUNT] = {
        [NATIVE_MAPPING] = "A private mapping takes memory as it is written to. Unmap it when it is done with, or let "
                           "go of its buffer.",
        [NATIVE_JVM_JNI] = "The JVM keeps this memory for that native method's JNI calls. Delete each global "
                           "reference, and release the elements of each array and string.",
        [NATIVE_JVM_SYMBOLS] = "The JVM keeps the names and constants of each class until it is unloaded. Make fewer "
                               "classes from data, or let their loaders go.",
        [NATIVE_JVM_STRINGS] = "The JVM's table of interned strings has grown. Do not intern strings made from data.",
        [NATIVE_JVM_CLASSES] = "The JVM keeps this memory for classes and their loaders. Reuse them, or let them go.",
        [NATIVE_JVM_THREADS] = "The JVM keeps this memory for threads. Shut them down, and detach native ones.",
        [NATIVE_JVM_COMPILER] = "The JIT compiler took this memory, and normally gives it back when a method is "
                                "compiled. Run once with -XX:TieredStopAtLevel=1 to see whether that is all.",
        [NATIVE_JVM_COLLECTOR] =
            "The garbage collector took this memory for its own tables, which grow with the heap "
            "and the references in it. Leave more room outside the heap, or try another collector.",
        [NATIVE_JVM_OTHER] = "The JVM took this memory for itself. To see what for, run with "
                             "-XX:NativeMemoryTracking=summary, and ask jcmd for VM.native_memory.",
    };
    const Oomen__Suspect *suspect = first_suspect(diagnosis);
    return suspect && diagnosis->area == OOMEN__AREA__AREA_NATIVE ? advice[native_kind_of(suspect->class_name)] : NULL;
}

/* The tenth that is left over is for what grows outside the heap later. */
void advice_add_fitting(struct text *text, const struct circumstances *around)
{
    const char *setting = process_limit_name(around);
    const double swap_bytes = around->account ? (double)around->account->swap_limit_bytes : 0;
    const double fitting_bytes = 0.9 * (around->process_limit - swap_bytes) - around->beside_heap;
    if (fitting_bytes >= 2 * around->heap_kept && fitting_bytes >= around->process_limit / 4) {
        text_add(text, "Lower -Xmx to about %s, or raise the %s.", text_size(fitting_bytes).text, setting);
    } else {
        text_add(text, "Raise the %s. A lower -Xmx that fitted might be too small.", setting);
    }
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
    } else if (area == OOMEN__AREA__AREA_MAPPED) {
        text_add(text,
                 "Let go of the buffers%s%s when they are done with. A MemorySegment is unmapped when its Arena is "
                 "closed.",
                 owner ? " in " : "", owner ? names_short_field(owner->field).text : "");
    } else if (area == OOMEN__AREA__AREA_NATIVE) {
        text_add(text, "Close or free what owns the memory.");
    } else if (!owner) {
        text_add(text, "Bound or clear what holds the memory.");
    } else if (owner->root == OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL && owner->is_root) {
        text_add(text, "Call remove() on the thread-local when each piece of work ends, or clear its value then.");
    } else if (owner->root == OOMEN__ROOT_KIND__ROOT_LOCAL && owner->is_root) {
        text_add(text, "Have that method keep less, or do its work in smaller pieces.");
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
    const char *setting = limited == OOMEN__AREA__AREA_PROCESS ? process_limit_name(&diagnosis->around)
                                                               : limit_name(limited, diagnosis->around.thread_limit);
    const char *known = first_suspect(diagnosis) && diagnosis->reason != REASON_DISTINCT_CLASSES
                            ? known_owners_advice(first_suspect(diagnosis))
                            : NULL;
    known = known ? known : advice_for_kind(diagnosis);
    if (diagnosis->reason == REASON_HEAP_CANNOT_FIT ||
        (diagnosis->stage == STAGE_HEALTHY && diagnosis->around.is_heap_set_too_large)) {
        advice_add_fitting(text, &diagnosis->around);
        return;
    }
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
