#include "agent/os/allocator.h"

#include "agent/os/numbers.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* The layouts of mallinfo2, from glibc 2.33 on, and of mallinfo. musl declares neither. */
enum { MAPPED_BYTES_FIELD = 4, USED_BYTES_FIELD = 7, FREE_BYTES_FIELD = 8, FIELD_COUNT = 10 };
struct wide_figures {
    size_t fields[FIELD_COUNT];
};
struct narrow_figures {
    uint32_t fields[FIELD_COUNT];
};

static struct {
    const char *file_name;
    struct wide_figures (*wide)(void);
    struct narrow_figures (*narrow)(void);
    int (*jemalloc)(const char *name, void *old_value, size_t *old_bytes, void *new_value, size_t new_bytes);
    int (*tcmalloc)(const char *name, size_t *value);
} self = {.file_name = ""};

static Dl_info library_of(const char *name)
{
    Dl_info library = {0};
    const void *function = dlsym(RTLD_DEFAULT, name);
    if (function)
        dladdr(function, &library);
    return library;
}

/* NULL unless it is from the library that malloc is from. */
static void *own_function(const char *name)
{
    const void *library = library_of(name).dli_fbase;
    return library && library == library_of("malloc").dli_fbase ? dlsym(RTLD_DEFAULT, name) : NULL;
}

void allocator_find(void)
{
    if (own_function("gnu_get_libc_version")) {
        *(void **)&self.wide = own_function("mallinfo2");
        *(void **)&self.narrow = self.wide ? NULL : own_function("mallinfo");
    } else {
        *(void **)&self.jemalloc = own_function("mallctl");
        *(void **)&self.tcmalloc = own_function("MallocExtension_GetNumericProperty");
    }
    const char *path = library_of("malloc").dli_fname;
    const char *slash = path ? strrchr(path, '/') : NULL;
    self.file_name = slash ? slash + 1 : "";
}

static uint64_t used_in_other_allocator(void)
{
    size_t bytes = 0;
    uint64_t epoch = 1; /* jemalloc's figures stand still until this is written */
    const bool is_told = self.jemalloc
                             ? self.jemalloc("epoch", NULL, NULL, &epoch, sizeof epoch) == 0 &&
                                   self.jemalloc("stats.allocated", &bytes, &(size_t){sizeof bytes}, NULL, 0) == 0
                             : self.tcmalloc && self.tcmalloc("generic.current_allocated_bytes", &bytes);
    return is_told ? bytes : UNKNOWN;
}

struct allocator_usage allocator_count(uint64_t anonymous_bytes)
{
    struct wide_figures figures;
    if (self.wide) {
        figures = self.wide();
    } else if (self.narrow && anonymous_bytes <= UINT32_MAX) {
        const struct narrow_figures narrow = self.narrow();
        for (size_t i = 0; i < FIELD_COUNT; i++)
            figures.fields[i] = narrow.fields[i];
    } else {
        return (struct allocator_usage){used_in_other_allocator(), UNKNOWN};
    }
    return (struct allocator_usage){figures.fields[USED_BYTES_FIELD] + figures.fields[MAPPED_BYTES_FIELD],
                                    figures.fields[FREE_BYTES_FIELD]};
}

bool allocator_is_library(const char *file_name)
{
    return !*file_name || strstr(file_name, "alloc") || strcmp(file_name, self.file_name) == 0;
}
