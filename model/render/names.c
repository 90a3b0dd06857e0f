#include "model/render/names.h"

#include <string.h>

static const char LOCAL_ROOT[] = "local in ";
static const char *const FIELD_ROOTS[] = {"static ", "thread-local ", LOCAL_ROOT};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The length of the words before a root's qualified name. */
static size_t label_length(const char *step)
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
    name += label_length(name);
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

bool names_is_other_root(const Oomen__Holder *holder)
{
    return holder->n_shared_with > 0 && holder->n_steps > 0 && strcmp(holder->shared_with[0], holder->steps[0]) != 0;
}

const char *names_short_class(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* "a.b.C.member and more" without "a.b.". */
static const char *without_package(const char *name)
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

void names_add_stack(struct text *text, char *const *frames, size_t count, size_t most)
{
    const size_t own = names_first_own(frames, count);
    size_t shown = 0;
    for (size_t i = 0; i < count && shown < most; i++) {
        if (i == 0 || i >= own || own == count) {
            text_add(text, "%s%s",
                     shown == 0            ? ""
                     : i == own && own > 1 ? " < ... < "
                                           : " < ",
                     without_package(frames[i]));
            shown++;
        }
    }
}

bool names_is_collection_field(const char *step)
{
    static const char *const kinds[] = {"Map", "List", "Set", "Queue", "Deque", "Vector", "Hashtable", "Collections"};
    if (!starts_with(step, "java.util.")) {
        return false;
    }
    const char *class_name = without_package(step);
    const char *outer_end = class_name + strcspn(class_name, "$.");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const char *kind = strstr(class_name, kinds[i]);
        if (kind && kind < outer_end) {
            return true;
        }
    }
    return false;
}

void names_add_path(struct text *text, char *const *steps, size_t count, bool marks_own)
{
    const size_t marked = marks_own ? names_first_own(steps, count) : count;
    for (size_t i = 0; i < count; i++) {
        const bool folds = names_is_collection_field(steps[i]);
        if (folds && i > 0 && names_is_collection_field(steps[i - 1])) {
            continue;
        }
        const size_t label = label_length(steps[i]);
        const char *name = without_package(steps[i] + label);
        text_add(text, "%s%s%.*s%.*s%s", i > 0 ? " > " : "", i == marked ? "[" : "", (int)label, steps[i],
                 (int)(folds ? strcspn(name, "$.") : strlen(name)), name, i == marked ? "]" : "");
    }
}
