/* The code cache. Needs HOTSPOT_CODE. The compilers change it without our knowing, so every step is bounded; the
 * cache's memory itself is never unmapped. */
#ifndef OOMEN_AGENT_HOTSPOT_CODE_H
#define OOMEN_AGENT_HOTSPOT_CODE_H

#include "agent/hotspot/metadata.h"

enum { CODE_HEAPS_MAX = 3 };

typedef uintptr_t blob_ptr;

enum code_heap_kind { CODE_ALL, CODE_NON_METHODS, CODE_PROFILED, CODE_NON_PROFILED };

struct code_heap_usage {
    enum code_heap_kind kind;
    uint64_t committed_bytes, reserved_bytes;
};

void code_open(struct vm_lookup *lookup);

size_t code_heap_count(void);
struct code_heap_usage code_heap_usage(size_t heap);

typedef void code_visitor(void *argument, blob_ptr blob, uint64_t size_bytes);

/* Visits each blob of a heap, if there is a visitor, and returns their bytes. It costs a cache miss per blob. */
uint64_t code_heap_visit(size_t heap, code_visitor *visitor, void *argument);

/* The blob that holds an address, or 0. */
blob_ptr code_blob_at(uintptr_t pc);

/* For what code_blob_at once gave. False if it has been freed, unless something else now lies there. */
bool code_blob_is_in_use(blob_ptr blob);

/* True if the blob is a compiled Java method, native or not. */
bool code_blob_is_method(blob_ptr blob);
method_ptr code_blob_method(blob_ptr blob);
const char *code_blob_name(blob_ptr blob);

#endif
