#include "collector/heap/hprof_types.h"

#include "collector/heap/bulk.h"
#include "graph/collections.h"

enum { DEEPEST_ANCESTOR = 256, MIRROR_LINKS = 3, MOST_FIELDS = 1 << 24 };

struct making {
    struct hprof_types *types;
    const struct hprof_tables *tables;
    const struct hprof_cursor *cursor;
    struct object_graph *graph;
    uint64_t lasting_loaders[2];
    uint64_t fields_seen;
    uint32_t names[TYPE_FIELDS_MAX + 2];
};

static const char *class_name(const struct hprof_tables *tables, const struct hprof_class *class, struct name *name)
{
    name_add_class(name_clear(name), hprof_symbol(tables, class->name));
    return name->text;
}

static uint32_t field_name(struct object_graph *graph, const struct hprof_tables *tables,
                           const struct hprof_class *class, const struct hprof_field *field, const char *lead)
{
    struct name name;
    name_add_member(name_clear(&name), hprof_symbol(tables, class->name), hprof_symbol(tables, field->name), -1);
    return graph_add_name(graph, "%s%s", lead, name.text);
}

/* The JDK's own loaders last as long as the JVM. There is one of each. */
static void find_lasting_loaders(struct making *making)
{
    static const char *const NAMES[] = {"jdk/internal/loader/ClassLoaders$AppClassLoader",
                                        "jdk/internal/loader/ClassLoaders$PlatformClassLoader",
                                        "sun/misc/Launcher$AppClassLoader", "sun/misc/Launcher$ExtClassLoader"};
    for (uint32_t i = 0; i < making->tables->class_count; i++) {
        const struct hprof_class *class = &making->tables->classes[i];
        for (size_t name = 0; class->instances > 0 && name < sizeof NAMES / sizeof *NAMES; name++)
            if (raw_text_equals(hprof_symbol(making->tables, class->name), raw_text_of(NAMES[name])))
                making->lasting_loaders[name % 2] = class->an_instance;
    }
}

static enum role role_named(const char *name)
{
    static const char *const NAMES[] = {[ROLE_LOADER] = "java.lang.ClassLoader",
                                        [ROLE_THREAD_LOCAL] = "java.lang.ThreadLocal",
                                        [ROLE_DIRECT_BUFFER] = "java.nio.DirectByteBuffer",
                                        [ROLE_SOFT] = "java.lang.ref.SoftReference",
                                        [ROLE_WEAK] = "java.lang.ref.WeakReference",
                                        [ROLE_PHANTOM] = "java.lang.ref.PhantomReference",
                                        [ROLE_FINAL] = "java.lang.ref.FinalReference"};
    for (size_t role = 0; role < sizeof NAMES / sizeof *NAMES; role++)
        if (NAMES[role] && strcmp(name, NAMES[role]) == 0)
            return (enum role)role;
    return figures_bound_fields(name) ? ROLE_BOUNDED : ROLE_PLAIN;
}

/* An instance's type while its fields are gone through, its own first and then its ancestors'. */
struct survey {
    struct hprof_layout *layout;
    struct heap_class traits;
    const char *const *figure_names; /* NULL if it has no figures */
    uint32_t count;
    uint32_t referent_name, referent_offset;
};

static bool is_named(const struct making *making, const struct hprof_field *field, const char *name)
{
    return raw_text_equals(hprof_symbol(making->tables, field->name), raw_text_of(name));
}

static void add_field(struct making *making, struct survey *survey, const struct hprof_class *declarer,
                      const char *declarer_name, const struct hprof_field *field)
{
    struct hprof_layout *layout = survey->layout;
    const uint32_t offset = layout->record_bytes;
    layout->record_bytes += hprof_type_bytes(making->cursor, field->type);
    for (size_t i = 0; survey->figure_names && i < BOUND_FIELDS; i++) {
        if (!layout->figure_types[i] && survey->figure_names[i] && is_named(making, field, survey->figure_names[i])) {
            layout->figure_offsets[i] = offset;
            layout->figure_types[i] = field->type;
        }
    }
    if (field->type != HPROF_OBJECT) {
        layout->primitive_bytes += layout->record_bytes - offset;
        if (strncmp(declarer_name, "java.lang.", strlen("java.lang.")) == 0 &&
            (is_named(making, field, "value") || is_named(making, field, "coder"))) {
            layout->value_offset = offset;
            layout->value_type = field->type;
        }
        return;
    }
    layout->reference_count++;
    const bool is_of_reference =
        survey->traits.role >= ROLE_SOFT && strcmp(declarer_name, "java.lang.ref.Reference") == 0;
    const uint32_t name = field_name(making->graph, making->tables, declarer, field, "");
    if (is_of_reference && is_named(making, field, "referent")) {
        survey->referent_name = name;
        survey->referent_offset = offset;
    } else if (!(is_of_reference && is_named(making, field, "discovered")) && survey->count < TYPE_FIELDS_MAX) {
        making->names[survey->count++] = name;
        making->graph->lacks_memory |= !BULK_APPEND(making->types->offsets, making->types->offset_count, offset);
    }
}

/* Before the fields, since a cache's maximum may be declared below the class that makes it a cache. */
static void learn_traits(const struct making *making, const struct hprof_class *class, struct survey *survey)
{
    static const char *const BUFFER_FIELDS[BOUND_FIELDS] = {[BUFFER_CAPACITY_BYTES] = "capacity",
                                                            [BUFFER_IS_SLICE] = "att",
                                                            [BUFFER_IS_MAPPED] = "fd",
                                                            [BUFFER_HAS_CLEANER] = "cleaner"};
    for (uint32_t depth = 0; class && depth < DEEPEST_ANCESTOR && making->fields_seen < MOST_FIELDS;
         depth++, class = hprof_class(making->tables, class->super)) {
        struct name name;
        class_name(making->tables, class, &name);
        if (!survey->traits.is_collection)
            collections_classify(&survey->traits, name.text);
        if (survey->traits.role != ROLE_PLAIN)
            continue;
        survey->traits.role = (uint8_t)role_named(name.text);
        survey->figure_names =
            survey->traits.role == ROLE_DIRECT_BUFFER ? BUFFER_FIELDS : figures_bound_fields(name.text);
    }
}

static void make_instance_type(struct making *making, const struct hprof_class *class, struct hprof_layout *layout)
{
    struct hprof_types *types = making->types;
    struct survey survey = {layout};
    struct name name;
    layout->first_offset = types->offset_count;
    learn_traits(making, class, &survey);
    const struct hprof_class *ancestor = class;
    for (uint32_t depth = 0; ancestor && depth < DEEPEST_ANCESTOR && making->fields_seen < MOST_FIELDS;
         depth++, ancestor = hprof_class(making->tables, ancestor->super)) {
        class_name(making->tables, ancestor, &name);
        for (uint32_t i = 0; i < ancestor->field_count; i++)
            add_field(making, &survey, ancestor, name.text,
                      &making->tables->fields[ancestor->first_field + ancestor->static_count + i]);
        making->fields_seen += 1 + ancestor->field_count;
    }
    layout->link_slot = survey.count;
    if (layout->can_unload)
        making->names[survey.count++] = graph_add_name(making->graph, CLASS_LINK);
    struct object_type type = {graph_add_name(making->graph, "%s", class_name(making->tables, class, &name)),
                               .plain_count = survey.count, .role = survey.traits.role,
                               .is_collection = survey.traits.is_collection, .is_part = survey.traits.is_part};
    if (survey.referent_name != NO_NAME) {
        making->names[survey.count++] = survey.referent_name;
        making->graph->lacks_memory |= !BULK_APPEND(types->offsets, types->offset_count, survey.referent_offset);
    } else if (type.role >= ROLE_SOFT) {
        type.role = ROLE_PLAIN;
    }
    layout->offset_count = types->offset_count - layout->first_offset;
    type.field_count = survey.count;
    layout->instance_type = graph_add_type(making->graph, type, making->names);
    types->word_count += class->instances * type.field_count;
}

static void make_mirror_type(struct making *making, const struct hprof_class *class, struct hprof_layout *layout)
{
    struct object_graph *graph = making->graph;
    making->names[0] = graph_add_name(graph, LOADER_LINK);
    making->names[1] = graph_add_name(graph, "<superclass>");
    making->names[2] = graph_add_name(graph, "java.lang.Class.protectionDomain");
    uint32_t count = MIRROR_LINKS;
    for (uint32_t i = 0; layout->can_unload && i < class->static_count && count < TYPE_FIELDS_MAX; i++)
        if (making->tables->fields[class->first_field + i].value)
            making->names[count++] =
                field_name(graph, making->tables, class, &making->tables->fields[class->first_field + i], "static ");
    const struct object_type type = {graph_add_name(graph, "java.lang.Class"), .field_count = count,
                                     .plain_count = MIRROR_LINKS, .role = ROLE_MIRROR};
    layout->mirror_type = graph_add_type(graph, type, making->names);
    making->types->word_count += count;
}

static void make_types(struct making *making, const struct hprof_class *class, struct hprof_layout *layout)
{
    struct name name;
    layout->can_unload = class->loader != making->lasting_loaders[0] && class->loader != making->lasting_loaders[1] &&
                         address_index_find(&making->tables->addresses, class->loader);
    if (class->is_dumped)
        make_mirror_type(making, class, layout);
    if (class->instances > 0 ||
        raw_text_equals(hprof_symbol(making->tables, class->name), raw_text_of("java/lang/Class")))
        make_instance_type(making, class, layout);
    if (class->arrays > 0)
        layout->array_type = graph_add_type(
            making->graph,
            (struct object_type){graph_add_name(making->graph, "%s", class_name(making->tables, class, &name)),
                                 .role = ROLE_REFERENCE_ARRAY},
            NULL);
}

bool hprof_types_make(struct hprof_types *types, const struct hprof_tables *tables, const struct hprof_cursor *cursor,
                      struct object_graph *graph)
{
    static const char *const PRIMITIVES[HPROF_TYPES] = {
        [HPROF_BOOLEAN] = "boolean", "char", "float", "double", "byte", "short", "int", "long"};
    *types =
        (struct hprof_types){BULK_NEW(struct hprof_layout, tables->class_count), .word_count = tables->array_words};
    struct making *making = types->layouts ? BULK_NEW(struct making, 1) : NULL;
    if (!making)
        return false;
    *making = (struct making){types, tables, cursor, graph};
    for (unsigned type = HPROF_BOOLEAN; type < HPROF_TYPES; type++) {
        const struct object_type array = {graph_add_name(graph, "%s[]", PRIMITIVES[type]), .role = ROLE_PRIMITIVE_ARRAY,
                                          .element_bytes = (uint8_t)hprof_type_bytes(cursor, (uint8_t)type)};
        types->primitive_arrays[type] = graph_add_type(graph, array, NULL);
    }
    find_lasting_loaders(making);
    for (uint32_t i = 0; i < tables->class_count && !graph->lacks_memory; i++)
        make_types(making, &tables->classes[i], &types->layouts[i]);
    bulk_free(making);
    return !graph->lacks_memory;
}

void hprof_types_free(struct hprof_types *types)
{
    bulk_free(types->layouts);
    bulk_free(types->offsets);
    *types = (struct hprof_types){0};
}

/* HotSpot dumps what a class holds for itself as statics with names such as <resolved_references>. */
static void add_lasting_roots(const struct hprof_tables *tables, const struct hprof_class *class,
                              struct object_graph *graph)
{
    const uint32_t loader = address_index_find(&tables->addresses, class->loader);
    const uint32_t name = graph_add_name(graph, "class loader %s",
                                         loader ? graph_name(graph, graph_type(graph, loader)->name) : "<boot>");
    const struct graph_root own = {address_index_find(&tables->addresses, class->id), name,
                                   .kind = OOMEN__ROOT_KIND__ROOT_CLASS};
    graph_add_root(graph, own);
    for (uint32_t i = 0; i < class->static_count; i++) {
        const struct hprof_field *field = &tables->fields[class->first_field + i];
        struct graph_root root = own;
        root.object = address_index_find(&tables->addresses, field->value);
        if (root.object && hprof_symbol(tables, field->name).bytes[0] != '<') {
            root.name = field_name(graph, tables, class, field, "static ");
            root.kind = OOMEN__ROOT_KIND__ROOT_STATIC;
        }
        graph_add_root(graph, root);
    }
}

void hprof_types_add_classes(const struct hprof_types *types, const struct hprof_tables *tables,
                             struct object_graph *graph)
{
    const struct address_index *addresses = &tables->addresses;
    for (uint32_t index = 0; index < tables->class_count; index++) {
        const struct hprof_class *class = &tables->classes[index];
        const struct hprof_layout *layout = &types->layouts[index];
        uint32_t *words =
            class->is_dumped ? graph_add_object(graph, address_index_find(addresses, class->id), layout->mirror_type, 0)
                             : NULL;
        if (!words)
            continue;
        words[0] = address_index_find(addresses, class->loader);
        words[1] = address_index_find(addresses, class->super);
        words[2] = address_index_find(addresses, class->domain);
        for (uint32_t i = 0, slot = MIRROR_LINKS; slot < graph->types[layout->mirror_type].field_count; i++)
            if (tables->fields[class->first_field + i].value)
                words[slot++] = address_index_find(addresses, tables->fields[class->first_field + i].value);
        if (!layout->can_unload)
            add_lasting_roots(tables, class, graph);
    }
}
