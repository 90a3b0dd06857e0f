/* Heap dumps, saved graphs and outlines of any bytes, through every question and view. */
#include "collector/heap/graph_roots.h"
#include "collector/heap/inspection.h"
#include "collector/heap/outline_reader.h"
#include "collector/heap/saved_graph.h"
#include "collector/host/procfs.h"
#include "collector/report/heap_text.h"
#include "proto/outline.h"
#include "tests/support/fuzzing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

enum { MEMORY_BYTES = 64 << 20 };

static uint8_t seed[4096];
static size_t seed_bytes;

/* Each pair is a width in bytes and a value. */
static void put_all(const uint64_t *pairs, size_t count)
{
    for (size_t i = 0; i < count; i += 2)
        for (uint64_t left = pairs[i]; left-- > 0;)
            seed[seed_bytes++] = (uint8_t)(pairs[i + 1] >> 8 * left);
}

#define PUT(...) put_all((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void put_text(const char *text, size_t length)
{
    memcpy(seed + seed_bytes, text, length);
    seed_bytes += length;
}

/* With ids of 4 bytes. Class N is at 8 * N and is named by symbol N, and its one field by symbol N + 6. */
static void make_dump(void)
{
    static const char *const SYMBOLS[] = {"java/lang/String",
                                          "java/util/HashMap",
                                          "java/util/HashMap$Node",
                                          "java/lang/Thread",
                                          "java/lang/ref/WeakReference",
                                          "[Ljava/lang/Object;",
                                          "value",
                                          "table",
                                          "key",
                                          "name",
                                          "referent",
                                          "run"};
    put_text("JAVA PROFILE 1.0.2", 19);
    PUT(4, 4, 8, 0);
    for (uint64_t i = 0; i < sizeof SYMBOLS / sizeof *SYMBOLS; i++) {
        PUT(1, 0x01, 4, 0, 4, 4 + strlen(SYMBOLS[i]), 4, i + 1);
        put_text(SYMBOLS[i], strlen(SYMBOLS[i]));
    }
    for (uint64_t class = 1; class <= 6; class ++)
        PUT(1, 0x02, 4, 0, 4, 16, 4, class, 4, 8 * class, 4, 0, 4, class);
    PUT(1, 0x04, 4, 0, 4, 24, 4, 1, 4, 12, 8, 0, 4, 4, 4, 0, 1, 0x05, 4, 0, 4, 16, 4, 1, 4, 1, 4, 1, 4, 1, 1, 0x1C, 4,
        0, 4, 0);
    for (uint64_t class = 1; class <= 6; class ++)
        PUT(1, 0x20, 4, 8 * class, 4, 0, 4, 0, 4, class == 5 ? 144 : 0, 8, 0, 8, 0, 4, 4, 2, 0, 2, 1, 4, 8, 1, 2, 4,
            112, 2, 1, 4, class + 6, 1, 2);
    const uint64_t held[] = {160, 168, 104, 104, 104};
    for (uint64_t class = 1; class <= 5; class ++)
        PUT(1, 0x21, 4, 96 + 8 * class, 4, 0, 4, 8 * class, 4, 4, 4, held[class - 1]);
    PUT(1, 0x23, 4, 160, 4, 0, 4, 3, 1, 8, 3, 0x612D31, 1, 0x22, 4, 168, 4, 0, 4, 2, 4, 48, 4, 120, 4, 136);
    PUT(1, 0x08, 4, 128, 4, 1, 4, 1, 1, 0x03, 4, 136, 4, 1, 4, 0, 1, 0x01, 4, 120, 4, 0);
}

static int file_of(const uint8_t *data, size_t size_bytes)
{
    const int fd = memfd_create("input", 0);
    if (write(fd, data, size_bytes) != (ssize_t)size_bytes)
        abort();
    return fd;
}

/* Unpacked, as nothing that is changed in a gzip stream gets past its checksum. */
static void seed_saved(void)
{
    const int fd = file_of(seed, seed_bytes);
    struct heap_input input;
    FILE *saved = tmpfile();
    if (!heap_input_open(procfs_own_fd(fd).text, &(struct heap_request){0}, &input) ||
        !saved_graph_write(input.graph, saved))
        abort();
    gzFile unpacked = gzopen(procfs_own_fd(fileno(saved)).text, "r");
    fuzzing_seed("saved", seed, (size_t)gzread(unpacked, seed, sizeof seed));
    gzclose(unpacked);
    fclose(saved);
    heap_input_close(&input);
    close(fd);
}

#define RECORD(kind, count) ((kind) | (count) << OUTLINE_KIND_BITS)

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const uint64_t OUTLINE[] = {RECORD(OUTLINE_ROOT, 4),
                                       8,
                                       1,
                                       0,
                                       'r',
                                       RECORD(OUTLINE_CLASS, 6),
                                       ROLE_MIRROR,
                                       0,
                                       0,
                                       16,
                                       0,
                                       'A',
                                       RECORD(OUTLINE_FIELD, 1),
                                       'f',
                                       RECORD(OUTLINE_CLASS, 6),
                                       ROLE_REFERENCE_ARRAY,
                                       0,
                                       0,
                                       16,
                                       4,
                                       'B',
                                       RECORD(OUTLINE_STATIC, 2),
                                       24,
                                       's',
                                       RECORD(OUTLINE_OBJECT, 4),
                                       8,
                                       1ULL << 32U | 24,
                                       8,
                                       16,
                                       RECORD(OUTLINE_MOVED, 2),
                                       16,
                                       24,
                                       RECORD(OUTLINE_OBJECT, 3),
                                       24,
                                       2ULL << 32U | 2,
                                       0,
                                       RECORD(OUTLINE_ELEMENTS, 2),
                                       8,
                                       16,
                                       RECORD(OUTLINE_TEXT, 2),
                                       8,
                                       't'};
    (void)argc;
    (void)argv;
    fuzzing_seed("outline", OUTLINE, sizeof OUTLINE);
    make_dump();
    fuzzing_seed("dump", seed, seed_bytes);
    seed_saved();
    return 0;
}

static bool read_as_outline(struct heap_input *input)
{
    input->graph = graph_new();
    input->read_texts = NULL;
    if (!reader_seek(&input->reader, 0) || !outline_read(&input->reader, &input->outlined, input->graph))
        return false;
    graph_roots_adopt_orphans(input->graph, "orphans");
    graph_roots_settle(input->graph);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    const int fd = file_of(data, size_bytes);
    const struct heap_request request = {.wants_texts = size_bytes > 0 && data[0] == 'J', .memory_bytes = MEMORY_BYTES};
    struct heap_input input;
    if (heap_input_open(procfs_own_fd(fd).text, &request, &input) || (!input.graph && read_as_outline(&input))) {
        json_t *answer = inspection_value(
            &input, &(struct heap_questions){.under = "table", .paths_to = "String", .wants_fields = true});
        if (answer)
            heap_text(&(struct printer){stdout, false}, answer, input.model);
        json_decref(answer);
    }
    heap_input_close(&input);
    close(fd);
    return 0;
}
