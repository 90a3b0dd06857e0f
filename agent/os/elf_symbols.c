#include "agent/os/elf_symbols.h"

#include "agent/os/helper_process.h"
#include "agent/os/numbers.h"

#include "agent/os/peek.h"
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    WINDOW_BYTES = 32 * 1024, /* the file is read in pieces: mapped, libjvm's tables would add 5 MB to the JVM's size */
    IDENTITY_BYTES = 1024,    /* the headers and the build id */
    MATCHES_MAX = 64,
    SORTED_MAX = 16384,
};

struct symbol_file {
    int descriptor;
    Elf64_Shdr symbols, texts;
    union {
        char bytes[WINDOW_BYTES];
        Elf64_Sym symbols[WINDOW_BYTES / sizeof(Elf64_Sym)];
    } window;
};

static bool read_at(const struct symbol_file *file, void *into, size_t size_bytes, uint64_t offset)
{
    return pread(file->descriptor, into, size_bytes, (off_t)offset) == (ssize_t)size_bytes;
}

static bool find_sections(struct symbol_file *file, const Elf64_Ehdr *header)
{
    /* A package upgrade replaces the file under a running JVM, and its addresses would then be wrong. */
    if (!read_at(file, &file->window, IDENTITY_BYTES, 0) || memcmp(&file->window, header, IDENTITY_BYTES) != 0)
        return false;
    for (uint64_t i = header->e_shnum; i-- > 0;) {
        if (!read_at(file, &file->symbols, sizeof file->symbols, header->e_shoff + i * sizeof(Elf64_Shdr)))
            return false;
        if (file->symbols.sh_type == SHT_SYMTAB)
            return read_at(file, &file->texts, sizeof file->texts,
                           header->e_shoff + file->symbols.sh_link * sizeof(Elf64_Shdr));
    }
    return false;
}

static void close_file(struct symbol_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file);
}

/* The header is the first IDENTITY_BYTES of the library as it was loaded. */
static struct symbol_file *open_file(const char *path, const Elf64_Ehdr *header)
{
    struct symbol_file *file = malloc(sizeof *file);
    if (!file)
        return NULL;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (find_sections(file, header))
        return file;
    close_file(file);
    return NULL;
}

/* Fills the window with the symbols from `first` on, and returns how many. */
static size_t read_symbols(struct symbol_file *file, size_t first)
{
    const size_t count =
        least(COUNT_OF(file->window.symbols), excess(file->symbols.sh_size / sizeof(Elf64_Sym), first));
    const uint64_t offset = file->symbols.sh_offset + first * sizeof(Elf64_Sym);
    return read_at(file, &file->window, count * sizeof(Elf64_Sym), offset) ? count : 0;
}

/* Visits each name in the string table, in the order of their places there. */
static void read_texts(struct symbol_file *file, void (*visit)(const char *text, uint64_t place, void *context),
                       void *context)
{
    for (uint64_t start = 0; start < file->texts.sh_size;) {
        const size_t size_bytes = least(WINDOW_BYTES, file->texts.sh_size - start);
        if (!read_at(file, &file->window, size_bytes, file->texts.sh_offset + start))
            break;
        const char *text = file->window.bytes;
        for (const char *end; (end = memchr(text, 0, size_bytes - (size_t)(text - file->window.bytes))); text = end + 1)
            if (end - text > 8)
                visit(text, start + (uint64_t)(text - file->window.bytes), context);
        start += text == file->window.bytes ? size_bytes : (uint64_t)(text - file->window.bytes);
    }
}

/* A wanted name at one place in the string table, or a symbol that bears it. */
struct match {
    struct symbol_query *query;
    uint64_t value;
};

struct text_search {
    struct symbol_query *queries;
    size_t query_count, count;
    struct match matches[MATCHES_MAX];
};

static void match_text(const char *text, uint64_t place, void *context)
{
    struct text_search *search = context;
    for (struct symbol_query *query = search->queries; query < search->queries + search->query_count; query++)
        if (memcmp(text, query->name, 8) == 0 && strcmp(text, query->name) == 0 && search->count < MATCHES_MAX)
            search->matches[search->count++] = (struct match){query, place};
}

bool elf_symbols_find(const char *path, uintptr_t base, struct symbol_query *queries, size_t count)
{
    struct symbol_file *file = open_file(path, (const Elf64_Ehdr *)base);
    if (!file)
        return false;
    struct text_search texts = {queries, count};
    struct match symbols[MATCHES_MAX];
    read_texts(file, match_text, &texts);
    size_t symbol_count = 0;
    for (size_t first = 0, got; (got = read_symbols(file, first)) > 0; first += got)
        for (const Elf64_Sym *symbol = file->window.symbols; symbol < file->window.symbols + got; symbol++)
            for (size_t i = 0; i < texts.count; i++)
                if (symbol->st_name == texts.matches[i].value && symbol_count < MATCHES_MAX)
                    symbols[symbol_count++] = (struct match){texts.matches[i].query, base + symbol->st_value};
    close_file(file);

    for (size_t i = 0; i < symbol_count; i++)
        symbols[i].query->address = symbols[i].value;
    for (size_t i = 0; i < symbol_count; i++) {
        struct symbol_query *query = symbols[i].query;
        if (query->near &&
            distance(symbols[i].value, query->near->address) < distance(query->address, query->near->address))
            query->address = symbols[i].value;
    }
    return true;
}

/* A stretch of the library's code or, on the way there, a name in its string table. */
struct sorted_function {
    uint32_t start, size_bytes;
    uint8_t sort;
};

struct sorting {
    uint8_t (*sort_of)(const char *name);
    struct sorted_functions names;
};

static void sort_text(const char *text, uint64_t place, void *context)
{
    struct sorting *sorting = context;
    const uint8_t sort = sorting->sort_of(text);
    if (sort && sorting->names.count < SORTED_MAX)
        sorting->names.by_address[sorting->names.count++] = (struct sorted_function){(uint32_t)place, 1, sort};
}

static int by_start(const void *one, const void *other)
{
    const uint32_t starts[] = {((const struct sorted_function *)one)->start,
                               ((const struct sorted_function *)other)->start};
    return (starts[0] > starts[1]) - (starts[0] < starts[1]);
}

uint8_t elf_symbols_sort_at(const struct sorted_functions *functions, uintptr_t offset)
{
    size_t after = 0;
    for (size_t end = functions->count; after < end;) {
        const size_t middle = (after + end) / 2;
        if (functions->by_address[middle].start <= offset)
            after = middle + 1;
        else
            end = middle;
    }
    const struct sorted_function *function = after ? &functions->by_address[after - 1] : NULL;
    return function && offset - function->start < function->size_bytes ? function->sort : 0;
}

void elf_symbols_sort(const char *path, uintptr_t base, uint8_t (*sort_of)(const char *name),
                      struct sorted_functions *functions)
{
    *functions = (struct sorted_functions){0};
    struct symbol_file *file = open_file(path, (const Elf64_Ehdr *)base);
    if (!file)
        return;
    struct sorting sorting = {sort_of, {calloc(SORTED_MAX, sizeof(struct sorted_function))}};
    if (sorting.names.by_address)
        read_texts(file, sort_text, &sorting);
    const size_t capacity = sorting.names.count;
    struct sorted_function *kept = capacity ? calloc(capacity, sizeof *kept) : NULL;
    size_t count = 0;
    for (size_t first = 0, got; kept && (got = read_symbols(file, first)) > 0; first += got)
        for (const Elf64_Sym *symbol = file->window.symbols; symbol < file->window.symbols + got; symbol++) {
            const uint8_t sort = elf_symbols_sort_at(&sorting.names, symbol->st_name);
            if (sort && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && count < capacity)
                kept[count++] = (struct sorted_function){(uint32_t)symbol->st_value, (uint32_t)symbol->st_size, sort};
        }
    if (kept)
        qsort(kept, count, sizeof *kept, by_start);
    *functions = (struct sorted_functions){kept, count};
    free(sorting.names.by_address);
    close_file(file);
}

/* What dladdr points to goes with the library, which may be unloaded at any moment. So it is copied in the helper
 * process. */
struct library_copy {
    Dl_info found;
    struct name exported;
    char path[PATH_MAX];
    union {
        Elf64_Ehdr header;
        char bytes[IDENTITY_BYTES];
    } identity;
};

static void copy_library(void *argument)
{
    struct library_copy *library = argument;
    memcpy(library->identity.bytes, library->found.dli_fbase, IDENTITY_BYTES);
    memcpy(library->path, library->found.dli_fname, strnlen(library->found.dli_fname, sizeof library->path - 1));
    if (library->found.dli_sname)
        name_add(&library->exported, library->found.dli_sname);
}

/* Where there is no helper process to be had, as at the limit on processes, the kernel can still read one text safely.
 */
static bool copy_text_by_kernel(const char *text, char *copy, size_t size_bytes)
{
    uintptr_t word = 0;
    for (size_t i = 0; i + 1 < size_bytes; i++) {
        const uintptr_t address = (uintptr_t)text + i;
        if ((i == 0 || address % sizeof word == 0) && !peek_safely(rounded_down(address, sizeof word), &word))
            return false;
        copy[i] = (char)(word >> address % sizeof word * CHAR_BIT);
        if (!copy[i])
            break;
    }
    return true;
}

static bool name_from_file(const struct library_copy *library, uintptr_t address, struct name *name)
{
    struct symbol_file *file = open_file(library->path, &library->identity.header);
    if (!file)
        return false;
    const uintptr_t offset = address - (uintptr_t)library->found.dli_fbase;
    uint64_t text = 0;
    for (size_t first = 0, got; !text && (got = read_symbols(file, first)) > 0; first += got)
        for (const Elf64_Sym *symbol = file->window.symbols; symbol < file->window.symbols + got; symbol++)
            if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && offset - symbol->st_value < symbol->st_size)
                text = symbol->st_name;
    const size_t size_bytes = least(NAME_BYTES, excess(file->texts.sh_size, text));
    const bool found = text && read_at(file, &file->window, size_bytes, file->texts.sh_offset + text);
    if (found)
        name_add_raw(name, (struct raw_text){file->window.bytes, strnlen(file->window.bytes, size_bytes)});
    close_file(file);
    return found;
}

void elf_symbols_name_function(uintptr_t address, struct name *name)
{
    struct library_copy library = {0};
    const enum helper_outcome outcome =
        dladdr((const void *)address, &library.found) ? helper_test(copy_library, &library) : HELPER_FAULTED;
    const char *text = library.found.dli_sname ? library.found.dli_sname : library.found.dli_fname;
    if (outcome == HELPER_NOT_RUN && copy_text_by_kernel(text, library.path, sizeof library.path))
        name_add(name, basename(library.path));
    else if (outcome != HELPER_RETURNED)
        name_add(name, "unknown native code");
    else if (library.exported.length)
        name_add(name, library.exported.text);
    else if (!name_from_file(&library, address, name))
        name_add(name, basename(library.path));
}
