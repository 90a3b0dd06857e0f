#include "graph/collections.h"

#include <string.h>

/* Any class in these packages. Shaded copies count too, so a name need only contain one. */
static const char *const PACKAGES[] = {"java.lang.ref.",
                                       "java.util.concurrent.atomic.AtomicReference",
                                       "caffeine.cache.",
                                       "common.cache.",
                                       "common.collect.",
                                       "commons.collections",
                                       "commons.pool2.impl.",
                                       "eclipse.collections.",
                                       "carrotsearch.hppc.",
                                       "fastutil.",
                                       "gnu.trove.",
                                       "jctools.",
                                       "agrona.collections.",
                                       "netty.util.collection.",
                                       "kotlin.collections.",
                                       "scala.collection.",
                                       "clojure.lang.Persistent",
                                       "clojure.lang.Atom",
                                       NULL};

/* Single classes of the JDK, with those nested in them. */
static const char *const CLASSES[] = {"java.lang.String",
                                      "java.lang.AbstractStringBuilder",
                                      "java.lang.ThreadLocal$ThreadLocalMap",
                                      "java.io.ByteArrayOutputStream",
                                      "java.io.CharArrayWriter",
                                      "java.io.StringWriter",
                                      "java.nio.Buffer",
                                      "java.util.Optional",
                                      "jdk.internal.foreign.ArenaImpl",
                                      NULL};

/* In java.util and below it, a class with one of these words in its name. */
static const char *const WORDS[] = {"Map", "List", "Set", "Queue", "Deque", "Vector", "Hashtable", "Collection", NULL};

/* In any package, a class whose name ends in that of a data structure, with those nested in it. */
static const char *const STRUCTURES[] = {"HashMap",    "HashSet",    "Hashtable",   "TreeMap",    "ArrayList",
                                         "LinkedList", "ArrayQueue", "LinkedQueue", "ArrayDeque", "IntMap",
                                         "LongMap",    "ObjectMap",  "IdentityMap", NULL};

static bool is_named_as_structure(const char *name)
{
    for (const char *const *structure = STRUCTURES; *structure; structure++) {
        const char *at = strstr(name, *structure);
        if (at && (at[strlen(*structure)] == '\0' || at[strlen(*structure)] == '$'))
            return true;
    }
    return false;
}

static bool has_any(const char *name, const char *const *parts)
{
    while (*parts && !strstr(name, *parts))
        parts++;
    return *parts != NULL;
}

static bool is_one_of(const char *name, const char *const *classes)
{
    for (; *classes; classes++) {
        const size_t length = strlen(*classes);
        if (strncmp(name, *classes, length) == 0 && (name[length] == '\0' || name[length] == '$'))
            return true;
    }
    return false;
}

bool collections_classify(struct heap_class *type, const char *name)
{
    const bool is_in_java_util = strncmp(name, "java.util.", strlen("java.util.")) == 0 && !strstr(name, "Listener");
    type->is_collection = has_any(name, PACKAGES) || is_one_of(name, CLASSES) ||
                          (is_in_java_util && has_any(name, WORDS)) || is_named_as_structure(name);
    type->is_part =
        type->is_collection &&
        (has_any(name, (const char *const[]){"Node", "Entry", "Segment", "TreeBin", "Index", "AtomicReferenceArray",
                                             "caffeine.cache.", "common.cache.", NULL}));
    return type->is_collection;
}
