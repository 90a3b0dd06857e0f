#include "collector/heap/saved_graph.h"

#include "collector/cli.h"
#include "collector/heap/bulk.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static const char HEADER[] = SAVED_MAGIC "1\n";

enum {
    NUMBER_BYTES = 10,
    TEXT_BYTES = 1024,
    DRAFT_BYTES = 1 << 16,
    PROGRESS_EVERY = 1 << 20,
    LARGEST_ALIGNMENT_BYTES = 256,
    BEST_COMPRESSION = 1032, /* of deflate */
};

struct writer {
    gzFile file;
    size_t used_bytes;
    uint8_t draft[DRAFT_BYTES];
};

static void flush(struct writer *writer)
{
    gzwrite(writer->file, writer->draft, (unsigned)writer->used_bytes);
    writer->used_bytes = 0;
}

static void put_number(struct writer *writer, uint64_t number)
{
    if (writer->used_bytes + NUMBER_BYTES > DRAFT_BYTES)
        flush(writer);
    for (; number >= 0x80; number >>= 7U)
        writer->draft[writer->used_bytes++] = (uint8_t)(number | 0x80U);
    writer->draft[writer->used_bytes++] = (uint8_t)number;
}

static void put_numbers(struct writer *writer, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_number(writer, numbers[i]);
}

#define PUT(writer, ...)                                                                                               \
    put_numbers(writer, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void put_text(struct writer *writer, const char *text)
{
    put_number(writer, strlen(text));
    flush(writer);
    gzputs(writer->file, text);
}

/* Objects are mostly near those that refer to them, and an array's elements near each other. */
static void put_object(struct writer *writer, const struct object_graph *graph, uint32_t object)
{
    const struct object_type *type = graph_type(graph, object);
    const bool is_array = type_is_array(type);
    const uint32_t *words = graph->words + graph->start_of[object];
    put_number(writer, graph->type_of[object]);
    if (is_array)
        put_number(writer, words[0]);
    int64_t base = object;
    for (uint64_t i = is_array, count = type_word_count(type, is_array ? words[0] : 0); i < count; i++) {
        const int64_t distance = words[i] - base;
        put_number(writer, !words[i] ? 0 : distance < 0 ? 2 * (uint64_t)-distance : 2 * (uint64_t)distance + 1);
        base = is_array && words[i] ? words[i] : base;
    }
}

bool saved_graph_write(const struct object_graph *graph, FILE *out)
{
    const int fd = fcntl(fileno(out), F_DUPFD_CLOEXEC, 0);
    struct writer writer = {fd >= 0 ? gzdopen(fd, "w1") : NULL};
    if (!writer.file) {
        if (fd >= 0)
            close(fd);
        return false;
    }
    gzputs(writer.file, HEADER);
    PUT(&writer, graph->name_count, graph->type_count, graph->root_count, graph->count - 1, graph->word_count,
        graph->alignment_bytes, graph->reference_bytes, graph->is_only_strong);
    put_text(&writer, graph->note);
    for (uint32_t name = 1; name < graph->name_count; name++)
        put_text(&writer, graph_name(graph, name));
    for (const struct object_type *type = graph->types + 1; type < graph->types + graph->type_count; type++) {
        PUT(&writer, type->name, type->base_bytes, type->element_bytes, type->role, type->is_collection, type->is_part,
            type->field_count, type->plain_count);
        for (uint32_t i = 0; i < type->field_count; i++)
            put_number(&writer, graph->field_names[type->first_field + i]);
    }
    for (uint32_t i = 0; i < graph->root_count; i++)
        PUT(&writer, graph->roots[i].object, graph->roots[i].name, graph->roots[i].kind, graph->roots[i].tenure);
    for (uint32_t object = 1; object < graph->count; object++) {
        put_object(&writer, graph, object);
        if (object % PROGRESS_EVERY == 0)
            cli_progress("saving", object, graph->count);
    }
    put_number(&writer, graph->figure_count);
    for (uint32_t i = 0; i < graph->figure_count; i++) {
        PUT(&writer, graph->figures[i].object, graph->figures[i].has_first);
        put_numbers(&writer, graph->figures[i].values, BOUND_FIELDS);
    }
    flush(&writer);
    int error;
    gzerror(writer.file, &error);
    return gzclose(writer.file) == Z_OK && error == Z_OK;
}

struct parser {
    struct byte_reader *reader;
    struct object_graph *graph;
    bool is_unsound; /* once it is, every number reads as 0 */
};

static uint64_t take_number(struct parser *parser, uint64_t most)
{
    uint64_t number = 0;
    const uint8_t *byte = NULL;
    for (unsigned shift = 0; !parser->is_unsound && shift < 64 && (byte = reader_take(parser->reader, 1)); shift += 7) {
        number |= (uint64_t)(*byte & 0x7FU) << shift;
        if (*byte < 0x80)
            break;
    }
    parser->is_unsound |= !byte || *byte >= 0x80 || number > most;
    return parser->is_unsound ? 0 : number;
}

static uint32_t take_index(struct parser *parser, uint32_t count)
{
    return (uint32_t)take_number(parser, count - 1ULL);
}

static void take_text(struct parser *parser, char *text, size_t size_bytes)
{
    const size_t length = take_number(parser, size_bytes - 1);
    const uint8_t *bytes = reader_take(parser->reader, length);
    parser->is_unsound |= !bytes;
    *(bytes ? (char *)mempcpy(text, bytes, length) : text) = '\0';
}

static void take_type(struct parser *parser, uint32_t *names)
{
    struct object_type type = {take_index(parser, parser->graph->name_count)};
    type.base_bytes = (uint32_t)take_number(parser, UINT32_MAX);
    type.element_bytes = (uint8_t)take_number(parser, sizeof(uint64_t));
    type.role = (uint8_t)take_number(parser, ROLE_FINAL);
    type.is_collection = take_number(parser, 1);
    type.is_part = take_number(parser, 1);
    type.field_count = (uint32_t)take_number(parser, UINT16_MAX);
    type.plain_count = (uint32_t)take_number(parser, type.field_count);
    for (uint32_t i = 0; i < type.field_count; i++)
        names[i] = take_index(parser, parser->graph->name_count);
    parser->is_unsound |= !type_is_sound(&type);
    graph_add_type(parser->graph, type, names);
}

static void take_root(struct parser *parser)
{
    struct graph_root root = {take_index(parser, parser->graph->count)};
    root.name = take_index(parser, parser->graph->name_count);
    root.kind = (uint8_t)take_number(parser, ROOT_OF_ORPHAN);
    root.tenure = (uint8_t)take_number(parser, OOMEN__TENURE__TENURE_WORK);
    graph_add_root(parser->graph, root);
}

static void take_object(struct parser *parser, uint32_t object)
{
    struct object_graph *graph = parser->graph;
    const uint32_t type = take_index(parser, graph->type_count);
    const bool is_array = type_is_array(&graph->types[type]);
    const uint32_t length = is_array ? (uint32_t)take_number(parser, UINT32_MAX) : 0;
    uint32_t *words = graph_add_object(graph, object, type, length);
    parser->is_unsound |= !words;
    uint64_t base = object;
    for (uint64_t i = 0, count = type_word_count(&graph->types[type], length) - is_array;
         i < count && !parser->is_unsound; i++) {
        const uint64_t code = take_number(parser, 2ULL * UINT32_MAX);
        const uint64_t target = code == 0 ? 0 : code % 2 ? base + code / 2 : base - code / 2;
        parser->is_unsound |= target >= graph->count;
        words[i] = (uint32_t)target;
        base = is_array && target ? target : base;
    }
}

static void take_figures(struct parser *parser)
{
    struct object_graph *graph = parser->graph;
    struct object_figures figures = {take_index(parser, graph->count)};
    figures.has_first = take_number(parser, 1);
    for (size_t i = 0; i < BOUND_FIELDS; i++)
        figures.values[i] = take_number(parser, INT64_MAX / 2);
    parser->is_unsound |= graph->figure_count > 0 && figures.object <= graph->figures[graph->figure_count - 1].object;
    graph->lacks_memory |= !BULK_APPEND(graph->figures, graph->figure_count, figures);
}

static bool goes_on(const struct parser *parser)
{
    return !parser->is_unsound && !parser->graph->lacks_memory;
}

const char *saved_graph_read(struct byte_reader *reader, struct object_graph *graph)
{
    const uint8_t *header = reader_take(reader, strlen(HEADER));
    if (header && memcmp(header, HEADER, strlen(HEADER)) != 0)
        return "was saved in a newer format: upgrade oomen to read it";
    struct parser parser = {reader, graph, !header};
    /* Everything takes a byte at least, so a count that the file could not hold is refused before anything is made. */
    const uint64_t most = graph_min(reader->file_bytes * (reader->gzip ? BEST_COMPRESSION : 1), GRAPH_WORDS_MAX - 1);
    const uint64_t name_count = take_number(&parser, most);
    const uint64_t type_count = take_number(&parser, most);
    const uint64_t root_count = take_number(&parser, most);
    const uint64_t object_count = take_number(&parser, graph_min(most, GRAPH_OBJECTS_MAX - 1));
    const uint64_t word_count = take_number(&parser, most);
    graph->alignment_bytes = (uint32_t)take_number(&parser, LARGEST_ALIGNMENT_BYTES);
    graph->reference_bytes = (uint32_t)take_number(&parser, sizeof(uint64_t));
    graph->is_only_strong = take_number(&parser, 1);
    take_text(&parser, graph->note, sizeof graph->note);
    parser.is_unsound |= __builtin_popcount(graph->alignment_bytes) != 1;
    for (uint64_t name = 1; name < name_count && goes_on(&parser); name++) {
        char text[TEXT_BYTES];
        take_text(&parser, text, sizeof text);
        parser.is_unsound |= graph_add_name(graph, "%s", text) != name;
    }
    uint32_t *names = BULK_NEW(uint32_t, UINT16_MAX);
    graph->lacks_memory |= !names;
    for (uint64_t type = 1; type < type_count && goes_on(&parser); type++)
        take_type(&parser, names);
    bulk_free(names);
    if (goes_on(&parser))
        graph_make_room(graph, object_count, word_count);
    for (uint64_t root = 0; root < root_count && goes_on(&parser); root++)
        take_root(&parser);
    for (uint32_t object = 1; object < graph->count && goes_on(&parser); object++)
        take_object(&parser, object);
    for (uint64_t left = goes_on(&parser) ? take_number(&parser, object_count) : 0; left > 0 && goes_on(&parser);
         left--)
        take_figures(&parser);
    return parser.is_unsound || reader_peek(reader, 1) || reader_is_broken(reader)
               ? "is a saved graph that is cut short or damaged"
               : NULL;
}
