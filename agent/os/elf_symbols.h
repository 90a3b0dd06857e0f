/* Reads the symbol table of a library's file, which names much that dlsym and dladdr cannot see. It takes
 * milliseconds and a descriptor, so it belongs on the agent's own threads. */
#ifndef OOMEN_AGENT_OS_ELF_SYMBOLS_H
#define OOMEN_AGENT_OS_ELF_SYMBOLS_H

#include "proto/names.h"

#include <stdbool.h>

struct symbol_query {
    const char *name;
    const struct symbol_query *near; /* of several symbols with the name, take the one nearest to this */
    uintptr_t address;               /* the answer, or 0 */
};

/* False if the file has no symbol table, or is no longer the one that was loaded at `base`. */
bool elf_symbols_find(const char *path, uintptr_t base, struct symbol_query *queries, size_t count);

struct sorted_functions {
    struct sorted_function *by_address;
    size_t count;
};

/* Keeps, for good, the functions to whose names `sort_of` gives a sort other than 0. Leaves none if the table cannot be
 * read, and only some if there are very many. */
void elf_symbols_sort(const char *path, uintptr_t base, uint8_t (*sort_of)(const char *name),
                      struct sorted_functions *functions);

/* The sort of the function at this distance from the library's base, or 0. Any context. */
uint8_t elf_symbols_sort_at(const struct sorted_functions *functions, uintptr_t offset);

/* Adds the name of the function that holds the address, or failing that its library's. */
void elf_symbols_name_function(uintptr_t address, struct name *name);

#endif
