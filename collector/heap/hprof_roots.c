#include "collector/heap/hprof_roots.h"

#include "collector/heap/bulk.h"
#include "graph/tenure.h"
#include "proto/thread_names.h"

/* Virtual threads are dumped as threads too, and there may be millions. */
enum { THREADS_NAMED = 20000 };

/* Maps each thread's serial to one more than the number of its name. */
static bool name_threads(struct hprof_file *file, struct object_graph *graph, struct id_map *names)
{
    const struct hprof_tables *tables = &file->tables;
    const size_t room = tables->root_count < THREADS_NAMED ? tables->root_count : THREADS_NAMED;
    const uint32_t name_field = graph_find_name(graph, "java.lang.Thread.name");
    uint32_t *strings = BULK_NEW(uint32_t, room);
    uint32_t *serials = BULK_NEW(uint32_t, room);
    size_t count = 0;
    for (uint32_t i = 0; strings && serials && i < tables->root_count && count < room; i++) {
        if (tables->roots[i].kind != HPROF_THREAD)
            continue;
        serials[count] = tables->roots[i].thread;
        strings[count++] = graph_follow(graph, address_index_find(&tables->addresses, tables->roots[i].id), name_field);
    }
    struct name *texts = strings && serials ? BULK_NEW(struct name, count) : NULL;
    bool has_memory = texts && hprof_objects_read_texts(file, graph, strings, count, texts);
    for (size_t i = 0; has_memory && i < count; i++) {
        thread_name_screen(&texts[i]);
        has_memory =
            texts[i].length == 0 || id_map_put(names, serials[i], graph_add_name(graph, "%s", texts[i].text) + 1);
    }
    bulk_free(strings);
    bulk_free(serials);
    bulk_free(texts);
    return has_memory;
}

static const struct hprof_frame *frame_at(const struct hprof_tables *tables, const uint64_t *stack, uint64_t depth)
{
    const uint32_t place = depth < stack[0] ? id_map_get(&tables->frames_by_id, stack[1 + depth]) : 0;
    return place ? &tables->frames[place - 1] : NULL;
}

static Oomen__Tenure tenure_at(const struct hprof_tables *tables, const uint64_t *stack, uint32_t depth)
{
    for (uint64_t older = stack[0]; older-- > depth;) {
        const struct hprof_frame *frame = frame_at(tables, stack, older);
        if (!frame || stack[0] - older > OLDEST_FRAMES ||
            !tenure_only_starts_thread(hprof_symbol(tables, frame->method)))
            return OOMEN__TENURE__TENURE_WORK;
    }
    return OOMEN__TENURE__TENURE_THREAD;
}

static void add_local(const struct hprof_tables *tables, const struct hprof_root *found, const char *thread,
                      struct object_graph *graph)
{
    const uint32_t place = id_map_get(&tables->stacks_by_thread, found->thread);
    const uint64_t *stack = place ? &tables->stacks[place - 1] : NULL;
    const struct hprof_frame *frame = stack ? frame_at(tables, stack, found->depth) : NULL;
    const uint32_t class = frame ? id_map_get(&tables->classes_by_serial, frame->class_serial) : 0;
    struct graph_root root = {address_index_find(&tables->addresses, found->id), .age = UINT32_MAX,
                              .kind = OOMEN__ROOT_KIND__ROOT_LOCAL, .tenure = OOMEN__TENURE__TENURE_WORK};
    struct name method;
    name_clear(&method);
    if (class) {
        name_add(&method, " in ");
        name_add_member(&method, hprof_symbol(tables, tables->classes[class - 1].name),
                        hprof_symbol(tables, frame->method), -1);
        root.age = (uint32_t)(stack[0] - 1 - found->depth);
        root.tenure = (uint8_t)tenure_at(tables, stack, found->depth);
    }
    root.name = graph_add_name(graph, "local%s on thread %s", method.text, thread);
    graph_add_root(graph, root);
}

bool hprof_roots_add(struct hprof_file *file, struct object_graph *graph)
{
    const struct hprof_tables *tables = &file->tables;
    struct id_map names = {0};
    const bool has_memory = name_threads(file, graph, &names);
    for (uint32_t i = 0; has_memory && i < tables->root_count; i++) {
        const struct hprof_root *found = &tables->roots[i];
        const uint32_t object = address_index_find(&tables->addresses, found->id);
        const uint32_t name = id_map_get(&names, found->thread);
        const char *thread = graph_name(graph, name ? name - 1 : NO_NAME);
        if (found->kind == HPROF_LOCAL)
            add_local(tables, found, thread, graph);
        else if (found->kind == HPROF_THREAD)
            graph_add_root(graph, (struct graph_root){object, graph_add_name(graph, "thread %s", thread),
                                                      .kind = OOMEN__ROOT_KIND__ROOT_THREAD});
        else
            graph_add_root(graph, (struct graph_root){object, graph_add_name(graph, "JNI global"),
                                                      .kind = OOMEN__ROOT_KIND__ROOT_JNI});
    }
    id_map_clear(&names);
    return has_memory && !graph->lacks_memory;
}
