#include "model/store/upgrade.h"

#include "model/store/message.h"

#include <string.h>

static bool has_text(const char *text, const char *part)
{
    return text && strstr(text, part);
}

static bool upgrade_jvm(Oomen__Jvm *jvm)
{
    if (!jvm || jvm->traits) {
        return true;
    }
    Oomen__CollectorTraits traits = OOMEN__COLLECTOR_TRAITS__INIT;
    traits.has_frees_old_in_steps = traits.frees_old_in_steps = has_text(jvm->collector, "G1");
    traits.has_has_region_size_flag = traits.has_region_size_flag = has_text(jvm->collector, "G1");
    traits.has_leaves_garbage = traits.leaves_garbage = has_text(jvm->collector, "Shenandoah");
    traits.has_resizes_eden = traits.resizes_eden = has_text(jvm->collector, "Parallel");
    return message_set(&jvm->traits, &traits);
}

static void upgrade_gc(Oomen__Gc *gc)
{
    if (!gc->has_was_requested) {
        gc->has_was_requested = true;
        gc->was_requested = has_text(gc->cause, "System.gc");
    }
}

static void upgrade_failure(Oomen__Failure *failure)
{
    if (!failure->has_kind) {
        failure->has_kind = true;
        failure->kind = has_text(failure->message, "GC thrashing")       ? OOMEN__FAILURE_KIND__FAILURE_THRASHING
                        : has_text(failure->message, "exceeds VM limit") ? OOMEN__FAILURE_KIND__FAILURE_ARRAY_LIMIT
                                                                         : OOMEN__FAILURE_KIND__FAILURE_EXHAUSTED;
    }
}

static Oomen__RootKind root_of(const char *step)
{
    static const char *const labels[] = {
        [OOMEN__ROOT_KIND__ROOT_STATIC] = "static ", [OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL] = "thread-local ",
        [OOMEN__ROOT_KIND__ROOT_THREAD] = "thread ", [OOMEN__ROOT_KIND__ROOT_LOCAL] = "local ",
        [OOMEN__ROOT_KIND__ROOT_JNI] = "JNI ",       [OOMEN__ROOT_KIND__ROOT_CLASS] = "class loader "};
    Oomen__RootKind root = OOMEN__ROOT_KIND__ROOT_CLASS;
    while (root > OOMEN__ROOT_KIND__ROOT_STATIC && strncmp(step, labels[root], strlen(labels[root])) != 0) {
        root--;
    }
    return root;
}

static bool upgrade_walk(Oomen__Walk *walk)
{
    for (size_t i = 0; walk && i < walk->n_holders; i++) {
        Oomen__Holder *holder = walk->holders[i];
        if (!holder->has_root && holder->n_steps > 0) {
            holder->has_root = true;
            holder->root = root_of(holder->steps[0]);
        }
    }
    return true;
}

static bool upgrade_checkpoint(Oomen__Checkpoint *checkpoint)
{
    for (size_t i = 0; i < checkpoint->n_episodes; i++) {
        upgrade_failure(checkpoint->episodes[i]->failure);
    }
    return upgrade_jvm(checkpoint->jvm) && upgrade_walk(checkpoint->walk);
}

bool upgrade_applies_to(Oomen__Record__BodyCase body)
{
    return body == OOMEN__RECORD__BODY_CHECKPOINT || body == OOMEN__RECORD__BODY_JVM ||
           body == OOMEN__RECORD__BODY_WALK || body == OOMEN__RECORD__BODY_GC || body == OOMEN__RECORD__BODY_FAILURE;
}

bool upgrade_record(Oomen__Record *record)
{
    switch (record->body_case) {
    case OOMEN__RECORD__BODY_CHECKPOINT:
        return upgrade_checkpoint(record->checkpoint);
    case OOMEN__RECORD__BODY_JVM:
        return upgrade_jvm(record->jvm);
    case OOMEN__RECORD__BODY_WALK:
        return upgrade_walk(record->walk);
    case OOMEN__RECORD__BODY_GC:
        upgrade_gc(record->gc);
        return true;
    case OOMEN__RECORD__BODY_FAILURE:
        upgrade_failure(record->failure);
        return true;
    default:
        return true;
    }
}
