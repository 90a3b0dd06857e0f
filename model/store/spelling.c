#include "model/store/spelling.h"

#include <string.h>
#include <xxhash.h>

static const char LOCAL_ROOT[] = "local in ";
static const char *const FIELD_ROOTS[] = {"static ", "thread-local ", LOCAL_ROOT};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool names_is_local(const char *step)
{
    return starts_with(step, LOCAL_ROOT);
}

size_t names_label_length(const char *step)
{
    for (size_t i = 0; i < sizeof FIELD_ROOTS / sizeof *FIELD_ROOTS; i++) {
        if (starts_with(step, FIELD_ROOTS[i])) {
            return strlen(FIELD_ROOTS[i]);
        }
    }
    return 0;
}

enum origin { ORIGIN_PLATFORM, ORIGIN_LIBRARY, ORIGIN_APPLICATION };

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    while (*prefixes && !starts_with(name, *prefixes)) {
        prefixes++;
    }
    return *prefixes != NULL;
}

static enum origin origin_of(const char *name)
{
    static const char *const platform[] = {"java.", "javax.", "jdk.", "sun.", "com.sun.", NULL};
    static const char *const libraries[] = {"ch.qos.",
                                            "com.fasterxml.",
                                            "com.github.benmanes.",
                                            "com.google.",
                                            "com.zaxxer.",
                                            "groovy.",
                                            "io.grpc.",
                                            "io.micrometer.",
                                            "io.netty.",
                                            "io.vertx.",
                                            "jakarta.",
                                            "kotlin.",
                                            "kotlinx.",
                                            "net.bytebuddy.",
                                            "okhttp3.",
                                            "okio.",
                                            "org.apache.",
                                            "org.eclipse.",
                                            "org.h2.",
                                            "org.hibernate.",
                                            "org.postgresql.",
                                            "org.springframework.",
                                            "reactor.",
                                            "scala.",
                                            NULL};
    name += names_label_length(name);
    const bool is_qualified = name[strcspn(name, ". ")] == '.' && !strstr(name, ".so+") && !strstr(name, ".so.");
    if (!is_qualified || starts_with_any(name, platform)) {
        return ORIGIN_PLATFORM;
    }
    return starts_with_any(name, libraries) ? ORIGIN_LIBRARY : ORIGIN_APPLICATION;
}

size_t names_first_own(char *const *names, size_t count)
{
    size_t first = count;
    enum origin best = ORIGIN_PLATFORM;
    for (size_t i = 0; i < count && best != ORIGIN_APPLICATION; i++) {
        const enum origin origin = origin_of(names[i]);
        if (origin > best) {
            best = origin;
            first = i;
        }
    }
    return first;
}

size_t names_entry_frame(const Oomen__Suspect *suspect)
{
    const char *field = suspect->owner ? suspect->owner->field + names_label_length(suspect->owner->field) : "";
    const char *dot = origin_of(field) == ORIGIN_APPLICATION ? strrchr(field, '.') : NULL;
    for (size_t i = 0; dot && i < suspect->n_stack; i++) {
        if (strncmp(suspect->stack[i], field, (size_t)(dot - field) + 1) == 0) {
            return i;
        }
    }
    return names_first_own(suspect->stack, suspect->n_stack);
}

const char *names_without_package(const char *name)
{
    const char *class_start = name;
    const char *member_start = name;
    for (const char *at = name; *at != '\0' && *at != ' '; at++) {
        if (*at == '.') {
            class_start = member_start;
            member_start = at + 1;
        }
    }
    return class_start;
}

bool names_is_collection_field(const char *step)
{
    static const char *const kinds[] = {"Map", "List", "Set", "Queue", "Deque", "Vector", "Hashtable", "Collections"};
    if (!starts_with(step, "java.util.")) {
        return false;
    }
    const char *class_name = names_without_package(step);
    const char *outer_end = class_name + strcspn(class_name, "$.");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const char *kind = strstr(class_name, kinds[i]);
        if (kind && kind < outer_end) {
            return true;
        }
    }
    return false;
}

bool names_is_other_root(const Oomen__Holder *holder)
{
    return holder->n_shared_with > 0 && holder->n_steps > 0 && strcmp(holder->shared_with[0], holder->steps[0]) != 0;
}

uint64_t names_owner_key(const char *field)
{
    const char *thread = starts_with(field, LOCAL_ROOT) ? strstr(field, " on thread ") : NULL;
    const bool is_thread = starts_with(field, "thread ");
    uint64_t key = 0;
    for (const char *at = field, *end = thread ? thread : field + strlen(field); at < end;) {
        const size_t length = is_thread ? strcspn(at, "0123456789N") : (size_t)(end - at);
        key = length > 0 ? XXH64(at, length, key) : key;
        at += length > 0 ? length : 1;
    }
    return key | 2U;
}

bool names_field_is(const char *field, const char *wanted)
{
    const size_t length = strlen(wanted);
    for (const char *at = field; length > 0 && (at = strstr(at, wanted)); at++) {
        if ((at == field || strchr(".$ ", at[-1])) && (at[length] == '\0' || at[length] == ' ')) {
            return true;
        }
    }
    return false;
}
