#include "agent/os/library.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static int note_end(struct dl_phdr_info *loaded, size_t size_bytes, void *argument)
{
    (void)size_bytes;
    struct loaded_library *library = argument;
    if (loaded->dlpi_addr != library->base)
        return 0;
    for (size_t i = 0; i < loaded->dlpi_phnum; i++)
        if (loaded->dlpi_phdr[i].p_type == PT_LOAD)
            library->end = library->base + loaded->dlpi_phdr[i].p_vaddr + loaded->dlpi_phdr[i].p_memsz;
    return 1;
}

bool library_holding(const void *address, struct loaded_library *library)
{
    Dl_info found;
    if (!dladdr(address, &found))
        return false;
    *library = (struct loaded_library){dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD), found.dli_fname,
                                       (uintptr_t)found.dli_fbase};
    dl_iterate_phdr(note_end, library);
    return true;
}

void *library_export(const struct loaded_library *library, const char *name)
{
    return library->handle ? dlsym(library->handle, name) : NULL;
}

struct name_search {
    const char *stem;
    size_t length;
    const char *path;
};

/* musl knows a library only by its file, not by its soname. */
static int match_file_name(struct dl_phdr_info *loaded, size_t size_bytes, void *argument)
{
    (void)size_bytes;
    struct name_search *search = argument;
    search->path = loaded->dlpi_name;
    return strncmp(basename(loaded->dlpi_name), search->stem, search->length) == 0;
}

void *library_export_of_other_copy(const char *soname, const char *name)
{
    void *first = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    struct name_search search = {soname, strcspn(soname, ".")};
    if (!first && dl_iterate_phdr(match_file_name, &search))
        first = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = first ? dlsym(first, name) : NULL;
    Dl_info its;
    Dl_info ours;
    const bool is_other =
        symbol && dladdr(symbol, &its) && dladdr((const void *)note_end, &ours) && its.dli_fbase != ours.dli_fbase;
    return is_other ? symbol : NULL;
}
