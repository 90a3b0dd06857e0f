/* A shared library that is already loaded, and stays so. */
#ifndef OOMEN_AGENT_OS_LIBRARY_H
#define OOMEN_AGENT_OS_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

struct loaded_library {
    void *handle;
    const char *path;
    uintptr_t base, end;
};

/* False if the address is in no library. */
bool library_holding(const void *address, struct loaded_library *library);

/* An exported symbol, or NULL. */
void *library_export(const struct loaded_library *library, const char *name);

/* The same from the first library that was loaded under a name. NULL if that is the agent itself. */
void *library_export_of_other_copy(const char *soname, const char *name);

#endif
