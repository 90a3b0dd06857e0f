#include "collector/heap/heap_input.h"

#include "collector/cli.h"
#include "collector/heap/bulk.h"
#include "collector/heap/graph_roots.h"
#include "collector/heap/hprof_roots.h"
#include "collector/heap/outline_drain.h"
#include "collector/heap/saved_graph.h"
#include "collector/host/procfs.h"
#include "collector/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum source { SOURCE_FOREIGN, SOURCE_DUMP, SOURCE_SAVED };

enum {
    MAGIC_BYTES = 12,
    COPY_BYTES = 1 << 16,
    OWN_BYTES = 16 << 20, /* what the program and the walk's tree take besides */
};

static enum source source_of(const uint8_t *start)
{
    return !start                                         ? SOURCE_FOREIGN
           : memcmp(start, HPROF_MAGIC, MAGIC_BYTES) == 0 ? SOURCE_DUMP
           : memcmp(start, SAVED_MAGIC, MAGIC_BYTES) == 0 ? SOURCE_SAVED
                                                          : SOURCE_FOREIGN;
}

/* A file with a number for a name is still a file. */
static bool is_process(const char *operand, pid_t *pid)
{
    struct stat file;
    return procfs_parse_pid(operand, pid) && (stat(operand, &file) != 0 || !S_ISREG(file.st_mode));
}

static enum source source_at(const char *path)
{
    struct stat file;
    struct byte_reader reader = {0};
    const int fd = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const enum source source =
        fd >= 0 && reader_open(&reader, fd) ? source_of(reader_peek(&reader, MAGIC_BYTES)) : SOURCE_FOREIGN;
    reader_close(&reader);
    if (fd >= 0)
        close(fd);
    return source;
}

bool heap_input_is_file(const char *path)
{
    return source_at(path) != SOURCE_FOREIGN;
}

bool heap_input_is_dump(const char *path)
{
    return source_at(path) == SOURCE_DUMP;
}

bool heap_input_is_heap(const char *operand)
{
    return heap_input_is_file(operand) || is_process(operand, &(pid_t){0});
}

const char *heap_input_say_no_room(char text[GRAPH_NOTE_BYTES])
{
    snprintf(text, GRAPH_NOTE_BYTES,
             "exact retained sizes need more than the %s of memory that oomen may take here. --memory sets that",
             text_size((double)bulk_limit_bytes()).text);
    return text;
}

static bool read_dump_texts(void *source, const struct object_graph *graph, const uint32_t *objects, size_t count,
                            struct name *texts)
{
    return hprof_objects_read_texts(((struct heap_input *)source)->dump, graph, objects, count, texts);
}

static bool read_live_texts(void *source, const struct object_graph *graph, const uint32_t *objects, size_t count,
                            struct name *texts)
{
    struct heap_input *input = source;
    (void)graph;
    return outline_read_texts(&input->reader, &input->outlined, objects, count, texts);
}

static void forget_dump(struct heap_input *input)
{
    if (!input->dump)
        return;
    hprof_tables_free(&input->dump->tables);
    hprof_types_free(&input->dump->types);
    bulk_free(input->dump->bookmarks);
    bulk_free(input->dump);
    input->dump = NULL;
}

/* Returns NULL or what is wrong, to follow the file's name, unless the graph lacks memory. */
static const char *read_dump(struct heap_input *input)
{
    struct object_graph *graph = input->graph;
    struct hprof_file *dump = input->dump = BULK_NEW(struct hprof_file, 1);
    if (dump && !hprof_start(&dump->cursor, &input->reader))
        return "is a heap dump whose header is cut short or damaged";
    input->reader.task = "reading, 1 of 2";
    graph->lacks_memory = !dump || !hprof_tables_read(&dump->tables, &dump->cursor);
    if (graph->lacks_memory)
        return NULL;
    const enum hprof_ending ending = reader_is_broken(&input->reader) ? HPROF_CUT : dump->cursor.ending;
    if (dump->tables.addresses.count == 0)
        return ending == HPROF_WHOLE ? "is an hprof file with no heap in it"
                                     : "is a heap dump that is cut short or damaged before its first object";
    input->reader.task = "reading, 2 of 2";
    graph->lacks_memory = !hprof_types_make(&dump->types, &dump->tables, &dump->cursor, graph);
    if (dump->tables.addresses.count >= GRAPH_OBJECTS_MAX || dump->types.word_count >= GRAPH_WORDS_MAX) {
        graph->lacks_memory = false;
        return "has more than the 2 billion objects or 4 billion references that oomen can number";
    }
    graph->lacks_memory =
        graph->lacks_memory || !hprof_start(&dump->cursor, &input->reader) || !hprof_objects_read(dump, graph);
    input->reader.task = NULL;
    if (graph->lacks_memory || !hprof_roots_add(dump, graph)) {
        graph->lacks_memory = true;
        return NULL;
    }
    if (ending != HPROF_WHOLE) {
        snprintf(
            graph->note, sizeof graph->note,
            "The dump is %s after %s. What came before was used, so sizes are too small, and holders may be missing.",
            ending == HPROF_CUT ? "cut short" : "damaged", text_size((double)dump->tables.sound_bytes).text);
        graph_roots_adopt_orphans(graph, "a holder that the dump lacks");
    }
    graph_roots_settle(graph);
    return NULL;
}

/* A dump is read twice, so one that comes down a pipe is kept in a nameless file. What cannot be one is not. */
static int copy_stream(int stream)
{
    const int copy = spool_open_nameless();
    uint8_t block[COPY_BYTES];
    ssize_t got = copy >= 0 && fcntl(stream, F_SETFL, 0) == 0 ? 1 : -1;
    for (bool is_first = true; got > 0 && (got = read(stream, block, sizeof block)) > 0; is_first = false) {
        errno = ENOSPC;
        if (write(copy, block, (size_t)got) != got)
            got = -1;
        else if (is_first && block[0] != HPROF_MAGIC[0] && block[0] != 0x1F)
            got = 0;
    }
    const int error = errno;
    close(stream);
    if (got < 0 && copy >= 0)
        close(copy);
    errno = error;
    return got < 0 ? -1 : copy;
}

static bool open_file(const char *path, const struct heap_request *request, struct heap_input *input)
{
    struct stat file = {0};
    input->fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (input->fd >= 0 && fstat(input->fd, &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode)))
        input->fd = copy_stream(input->fd);
    if (input->fd < 0 || !reader_open(&input->reader, input->fd))
        return !cli_fail("cannot read %s: %s", spool_name(path), strerror(errno));
    const enum source source =
        input->reader.file_bytes > 0 ? source_of(reader_peek(&input->reader, MAGIC_BYTES)) : SOURCE_FOREIGN;
    if (source == SOURCE_SAVED && request->wants_texts)
        return !cli_fail("%s is a saved graph, which holds no values: use the dump or the running JVM",
                         spool_name(path));
    const char *why = input->reader.file_bytes == 0
                          ? "is empty"
                          : "is neither a heap dump nor a saved graph. For a trace, use oomen report";
    if (source != SOURCE_FOREIGN && (input->graph = graph_new()))
        why = source == SOURCE_DUMP ? read_dump(input) : saved_graph_read(&input->reader, input->graph);
    if (input->reader.error)
        return !cli_fail("cannot read %s: %s", spool_name(path), strerror(input->reader.error));
    if (source != SOURCE_FOREIGN && (!input->graph || input->graph->lacks_memory))
        return !cli_fail("%s is too large: %s", spool_name(path), heap_input_say_no_room(input->note));
    if (request->wants_texts)
        input->read_texts = read_dump_texts;
    else
        forget_dump(input);
    return !why || !cli_fail("%s %s", spool_name(path), why);
}

static void read_outline(const struct outline_drain *drain, struct heap_input *input)
{
    const bool is_sent = drain->is_whole && model_state(input->model)->walk->is_outlined;
    struct object_graph *graph = is_sent && reader_open(&input->reader, input->fd) ? graph_new() : NULL;
    input->reader.task = "reading the outline";
    const bool is_read = graph && __builtin_popcount(drain->alignment_bytes) == 1 &&
                         outline_read(&input->reader, &input->outlined, graph);
    input->reader.task = NULL;
    if (is_read) {
        graph->alignment_bytes = drain->alignment_bytes;
        graph->reference_bytes = drain->reference_bytes;
        graph->is_only_strong = true;
        graph_roots_adopt_orphans(graph, "a reference that changed during the walk");
        graph_roots_settle(graph);
    }
    if (drain->is_too_large || (is_sent && (!graph || graph->lacks_memory)))
        heap_input_say_no_room(input->note);
    else if (drain->error)
        snprintf(input->note, sizeof input->note, "the heap's outline could not be kept in /tmp or $TMPDIR: %s",
                 strerror(drain->error));
    else if (!is_read)
        snprintf(input->note, sizeof input->note,
                 "the heap changed too fast to be outlined, or the JVM has an older agent");
    if (*input->note)
        graph_free(graph);
    else
        input->graph = graph;
}

static bool open_jvm(pid_t pid, const struct heap_request *request, struct heap_input *input)
{
    /* The outline's file may be in memory too, and is about as large as all the rest. */
    struct outline_drain drain = {.fd = -1};
    if (!request->is_quick)
        outline_drain_prepare(&drain, bulk_limit_bytes() / 2, request->wants_texts);
    input->fd = drain.fd;
    cli_status("walking the heap, while the application runs on...");
    input->model = attach_agent(pid, "inspect=on", request->is_quick ? NULL : &drain.companion);
    cli_status(NULL);
    if (!input->model)
        return false;
    const Oomen__Checkpoint *state = model_state(input->model);
    if (!state->walk) {
        char reasons[1536];
        struct text text = text_in(reasons, sizeof reasons);
        for (size_t i = 0; i < state->jvm->n_notes; i++)
            text_add(&text, " %s", state->jvm->notes[i]);
        return !cli_fail("the heap of JVM %d could not be walked.%s", (int)pid, reasons);
    }
    struct stat outline;
    if (drain.is_whole && fstat(drain.fd, &outline) == 0)
        bulk_set_limit(graph_surplus(bulk_limit_bytes(), (uint64_t)outline.st_size));
    if (!request->is_quick)
        read_outline(&drain, input);
    if (request->wants_texts)
        input->read_texts = read_live_texts;
    else
        outline_index_clear(&input->outlined);
    return true;
}

bool heap_input_open(const char *operand, const struct heap_request *request, struct heap_input *input)
{
    *input = (struct heap_input){.fd = -1};
    pid_t pid;
    const bool is_live = is_process(operand, &pid);
    /* A JVM that shares our container may be about to need some of what is spare. */
    const uint64_t spare_bytes = graph_surplus(procfs_spare_bytes() / 10 * (is_live ? 5 : 9), OWN_BYTES);
    bulk_set_limit(request->memory_bytes ? request->memory_bytes : spare_bytes);
    return is_live ? open_jvm(pid, request, input) : open_file(operand, request, input);
}

void heap_input_close(struct heap_input *input)
{
    forget_dump(input);
    outline_index_clear(&input->outlined);
    reader_close(&input->reader);
    if (input->fd >= 0)
        close(input->fd);
    graph_free(input->graph);
    model_free(input->model);
    *input = (struct heap_input){.fd = -1};
}
