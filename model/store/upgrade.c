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
    traits.has_keeps_gaps = traits.keeps_gaps = has_text(jvm->collector, "ZGC");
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

/* Each holder marked one step of its path as its owner. */
static bool add_to_owner(Oomen__Walk *walk, Oomen__Holder *holder)
{
    const size_t step = holder->owner_step < holder->n_steps ? holder->owner_step : 0;
    size_t index = 0;
    while (index < walk->n_owners && strcmp(walk->owners[index]->field, holder->steps[step]) != 0) {
        index++;
    }
    Oomen__Owner first = OOMEN__OWNER__INIT;
    first.field = holder->steps[step];
    first.has_root = first.has_tenure = first.has_is_root = true;
    first.root = holder->root;
    first.is_root = step == 0;
    if (holder->root == OOMEN__ROOT_KIND__ROOT_LOCAL) {
        const bool is_entry = has_text(holder->steps[0], ".main on ") || has_text(holder->steps[0], ".run on ");
        first.tenure = is_entry ? OOMEN__TENURE__TENURE_THREAD : OOMEN__TENURE__TENURE_WORK;
    }
    if (index == walk->n_owners && !message_append(&walk->owners, &walk->n_owners, &first)) {
        return false;
    }
    Oomen__Owner *owner = walk->owners[index];
    owner->has_bytes = owner->has_direct_bytes = owner->has_classes = holder->has_owner = true;
    owner->bytes += holder->bytes;
    owner->direct_bytes += holder->direct_bytes;
    owner->classes += holder->classes;
    holder->owner = (uint32_t)index;
    return true;
}

static bool upgrade_walk(Oomen__Walk *walk)
{
    enum { MOST_OLD_HOLDERS = 64 };
    const bool lacks_owners = walk && walk->n_owners == 0;
    for (size_t i = 0; lacks_owners && i < walk->n_holders && i < MOST_OLD_HOLDERS; i++) {
        Oomen__Holder *holder = walk->holders[i];
        if (holder->n_steps == 0) {
            continue;
        }
        holder->has_root = true;
        holder->root = root_of(holder->steps[0]);
        if (!add_to_owner(walk, holder)) {
            return false;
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
