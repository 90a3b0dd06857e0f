#include "agent/os/allocator.h"

#include "agent/os/numbers.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* The layouts of mallinfo2, from glibc 2.33 on, and of mallinfo. musl declares neither. */
enum { FREE_BYTES_FIELD = 8, FIELD_COUNT = 10 };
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
} self;

static Dl_info library_of(const char *name)
{
    Dl_info library = {0};
    const void *function = dlsym(RTLD_DEFAULT, name);
    if (function)
        dladdr(function, &library);
    return library;
}

static void *glibc_function(const char *name)
{
    const void *glibc = library_of("gnu_get_libc_version").dli_fbase;
    const bool is_in_use = glibc && library_of("malloc").dli_fbase == glibc && library_of(name).dli_fbase == glibc;
    return is_in_use ? dlsym(RTLD_DEFAULT, name) : NULL;
}

void allocator_find(void)
{
    if (self.file_name)
        return;
    self.wide = (struct wide_figures(*)(void))glibc_function("mallinfo2");
    self.narrow = (struct narrow_figures(*)(void))glibc_function("mallinfo");
    const char *path = library_of("malloc").dli_fname;
    const char *slash = path ? strrchr(path, '/') : NULL;
    self.file_name = slash ? slash + 1 : "";
}

uint64_t allocator_kept_bytes(uint64_t anonymous_bytes)
{
    if (self.wide)
        return self.wide().fields[FREE_BYTES_FIELD];
    return self.narrow && anonymous_bytes <= UINT32_MAX ? self.narrow().fields[FREE_BYTES_FIELD] : UNKNOWN;
}

bool allocator_is_library(const char *file_name)
{
    return !*file_name || strstr(file_name, "alloc") || strcmp(file_name, self.file_name) == 0;
}
