#include "agent/os/imports.h"

#include "agent/os/cpu.h"

#include "agent/os/numbers.h"
#include "agent/os/peek.h"
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LIBRARIES_MAX = 512 };

struct library {
    void *handle;
    uintptr_t base, start, end;
    uintptr_t read_only_start, read_only_end; /* made so after relocation */
    const Elf64_Sym *symbols;
    const char *texts;
    struct {
        const Elf64_Rela *first;
        size_t count;
    } relocations[2];
};

bool imports_is_libjvm(const char *file_name)
{
    return strcmp(file_name, "libjvm.so") == 0;
}

static uintptr_t page_of(uintptr_t address)
{
    return rounded_down(address, (uint64_t)sysconf(_SC_PAGESIZE));
}

static void read_dynamic_section(struct library *library, const Elf64_Dyn *entry)
{
    size_t relative_count = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        const uintptr_t value = entry->d_un.d_val;
        /* glibc relocates these addresses in place, and musl does not. */
        const uintptr_t address = value < library->base ? library->base + value : value;
        if (entry->d_tag == DT_SYMTAB)
            library->symbols = (const Elf64_Sym *)address;
        else if (entry->d_tag == DT_STRTAB)
            library->texts = (const char *)address;
        else if (entry->d_tag == DT_JMPREL || entry->d_tag == DT_RELA)
            library->relocations[entry->d_tag == DT_RELA].first = (const Elf64_Rela *)address;
        else if (entry->d_tag == DT_PLTRELSZ || entry->d_tag == DT_RELASZ)
            library->relocations[entry->d_tag == DT_RELASZ].count = value / sizeof(Elf64_Rela);
        else if (entry->d_tag == DT_RELACOUNT)
            relative_count = value;
    }
    /* libjvm has a hundred thousand of these, and none names a symbol. */
    if (library->relocations[1].first && relative_count <= library->relocations[1].count) {
        library->relocations[1].first += relative_count;
        library->relocations[1].count -= relative_count;
    }
}

static struct library describe(const struct dl_phdr_info *loaded, void *handle)
{
    struct library library = {.handle = handle, .base = loaded->dlpi_addr};
    for (const Elf64_Phdr *part = loaded->dlpi_phdr; part < loaded->dlpi_phdr + loaded->dlpi_phnum; part++) {
        const uintptr_t start = library.base + part->p_vaddr;
        if (part->p_type == PT_LOAD) {
            library.start = library.end ? library.start : start;
            library.end = start + part->p_memsz;
        } else if (part->p_type == PT_DYNAMIC) {
            read_dynamic_section(&library, (const Elf64_Dyn *)start);
        } else if (part->p_type == PT_GNU_RELRO) {
            library.read_only_start = page_of(start);
            library.read_only_end = page_of(start + part->p_memsz);
        }
    }
    return library;
}

static bool is_lazy(const struct library *library, uintptr_t slot)
{
    return peek_word(slot) >= library->start && peek_word(slot) < library->end;
}

/* What the library calls through the slot, or NULL if that cannot be known. */
static import_fn *target_of(const struct library *library, uintptr_t slot, const struct import_hook *hook)
{
    if (!is_lazy(library, slot))
        return (import_fn *)peek_word(slot);
    void *global = dlsym(RTLD_DEFAULT, hook->name);
    void *own = dlsym(library->handle, hook->name);
    /* A call to a function that nobody defines would end the process. */
    if (!global && !own)
        return NULL;
    if (!hook->harmless_arguments)
        return global && own && global != own ? NULL : (import_fn *)(global ? global : own);
    cpu_call_import(slot, hook->harmless_arguments);
    return is_lazy(library, slot) ? NULL : (import_fn *)peek_word(slot);
}

/* False if the slot could not be taken. The page is left writable: another agent that patches its own slots on that
 * page may count on having made it so. */
static bool hook_slot(const struct library *library, uintptr_t slot, struct import_hook *hook)
{
    import_fn *target = target_of(library, slot, hook);
    if (target == hook->hook)
        return true;
    if (!target || (hook->next && hook->next != target))
        return false;
    if (slot >= library->read_only_start && slot < library->read_only_end &&
        mprotect((void *)page_of(slot), 1, PROT_READ | PROT_WRITE) != 0)
        return false;
    hook->next = target;
    __atomic_store_n((import_fn **)slot, hook->hook, __ATOMIC_RELEASE);
    return true;
}

static bool hook_library(const struct library *library, struct import_hook *hook)
{
    for (size_t table = 0; table < COUNT_OF(library->relocations); table++) {
        for (size_t i = 0; library->relocations[table].first && i < library->relocations[table].count; i++) {
            const Elf64_Rela *relocation = &library->relocations[table].first[i];
            const uint64_t type = ELF64_R_TYPE(relocation->r_info);
            const Elf64_Sym *symbol = &library->symbols[ELF64_R_SYM(relocation->r_info)];
            if ((type != CPU_JUMP_SLOT_RELOCATION && type != CPU_ADDRESS_RELOCATION) ||
                strcmp(library->texts + symbol->st_name, hook->name) != 0)
                continue;
            /* A library that defines the function is an allocator of its own. */
            if (symbol->st_shndx != SHN_UNDEF || !hook_slot(library, library->base + relocation->r_offset, hook))
                return false;
        }
    }
    return true;
}

struct survey {
    import_filter *filter;
    size_t count;
    struct dl_phdr_info libraries[LIBRARIES_MAX];
};

static int note_library(struct dl_phdr_info *loaded, size_t size_bytes, void *argument)
{
    (void)size_bytes;
    struct survey *survey = argument;
    if (survey->count < LIBRARIES_MAX && loaded->dlpi_name[0] == '/' && survey->filter(basename(loaded->dlpi_name))) {
        survey->libraries[survey->count] = *loaded;
        survey->libraries[survey->count].dlpi_name = strdup(loaded->dlpi_name);
        survey->count += survey->libraries[survey->count].dlpi_name != NULL;
    }
    return 0;
}

bool imports_hook(import_filter *filter, struct import_hook *hooks, size_t count)
{
    struct survey *survey = malloc(sizeof *survey);
    if (!survey)
        return false;
    bool is_complete = true;
    survey->filter = filter;
    survey->count = 0;
    dl_iterate_phdr(note_library, survey);
    for (const struct dl_phdr_info *loaded = survey->libraries; loaded < survey->libraries + survey->count; loaded++) {
        /* Opening it waits until the loader has finished relocating it, and keeps it from being unloaded under us. */
        void *handle = dlopen(loaded->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
        struct link_map *map = NULL;
        if (handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && map->l_addr == loaded->dlpi_addr) {
            const struct library library = describe(loaded, handle);
            for (struct import_hook *hook = hooks; library.symbols && library.texts && hook < hooks + count; hook++)
                if (!hook_library(&library, hook)) {
                    is_complete = false;
                    break;
                }
        }
        if (handle)
            dlclose(handle);
        free((void *)loaded->dlpi_name);
    }
    free(survey);
    return is_complete;
}

static int note_load_count(struct dl_phdr_info *loaded, size_t size_bytes, void *count)
{
    (void)size_bytes;
    *(uint64_t *)count = loaded->dlpi_adds;
    return 1;
}

uint64_t imports_load_count(void)
{
    uint64_t count = 0;
    dl_iterate_phdr(note_load_count, &count);
    return count;
}
