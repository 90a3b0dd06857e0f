/* Hooks calls from one library to another by changing the caller's import slots. No machine code is patched, and the
 * hook calls on to what the slot held, so other agents' hooks and a preloaded allocator keep working. */
#ifndef OOMEN_AGENT_OS_IMPORTS_H
#define OOMEN_AGENT_OS_IMPORTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void import_fn(void);

struct import_hook {
    const char *name;
    import_fn *hook;
    import_fn *_Atomic next; /* what the hook must call; set before the first slot changes */
    /* Three arguments with which the function may be called for no reason, or NULL. Such a call has the loader bind a
     * lazy slot. Only the loader knows a library's order of look-up, which RTLD_DEEPBIND changes. */
    const uintptr_t *harmless_arguments;
};

/* For a hook, before it reads anything that was set up for it. A jump through a slot orders no loads on Arm, so a
 * thread can arrive before `next` is visible to it. */
static inline import_fn *import_next(const struct import_hook *hook)
{
    import_fn *next;
    while (!(next = atomic_load_explicit(&hook->next, memory_order_acquire))) {
    }
    return next;
}

/* Chooses a library by the name of its file, without the folder. */
typedef bool import_filter(const char *file_name);

bool imports_is_libjvm(const char *file_name);

/* Installs the hooks, in order, in each loaded library that the filter accepts. Doing it again covers libraries that
 * were loaded since. A slot that leads elsewhere than `next`, or whose target is in doubt, is left alone, and so are
 * the hooks after it in that library; the result is then false. Takes the loader's lock. */
bool imports_hook(import_filter *filter, struct import_hook *hooks, size_t count);

/* Changes whenever a library is loaded. */
uint64_t imports_load_count(void);

#endif
