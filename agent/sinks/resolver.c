#include "agent/sinks/resolver.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum lookup { LOOKUP_IDLE, LOOKUP_RUNNING, LOOKUP_DONE, LOOKUP_ORPHANED };

struct resolver {
    struct address address;
    _Atomic enum lookup state; /* LOOKUP_DONE publishes the two fields below to resolver_poll */
    struct endpoints endpoints;
    const char *why;
};

struct resolver *resolver_new(const struct address *address)
{
    struct resolver *resolver = calloc(1, sizeof *resolver);
    if (resolver)
        resolver->address = *address;
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    if (resolver && atomic_exchange(&resolver->state, LOOKUP_ORPHANED) != LOOKUP_RUNNING)
        free(resolver);
}

static void *look_up(void *context)
{
    struct resolver *resolver = context;
    resolver->why = address_resolve(&resolver->address, true, &resolver->endpoints);
    if (atomic_exchange(&resolver->state, LOOKUP_DONE) == LOOKUP_ORPHANED)
        free(resolver);
    return NULL;
}

bool resolver_poll(struct resolver *resolver, struct endpoints *endpoints, const char **why)
{
    *why = NULL;
    const enum lookup state = atomic_load(&resolver->state);
    if (state == LOOKUP_RUNNING)
        return false;
    if (state == LOOKUP_DONE) {
        *endpoints = resolver->endpoints;
        *why = resolver->why;
        atomic_store(&resolver->state, LOOKUP_IDLE);
        return true;
    }
    if (!address_resolve(&resolver->address, false, endpoints))
        return true;

    pthread_t thread;
    atomic_store(&resolver->state, LOOKUP_RUNNING);
    const int error = pthread_create(&thread, NULL, look_up, resolver);
    if (error) {
        atomic_store(&resolver->state, LOOKUP_IDLE);
        *why = strerror(error);
        return true;
    }
    pthread_detach(thread);
    return false;
}
