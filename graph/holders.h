/* Turns the largest nodes of a walk's tree into holders, and finds what clearing a holder would free. */
#ifndef OOMEN_GRAPH_HOLDERS_H
#define OOMEN_GRAPH_HOLDERS_H

#include "graph/owners.h"

enum { HOLDERS_BY_BYTES = 32, HOLDERS_BY_OWNED = 4, HOLDERS_MAX = 48 };

struct holders {
    struct owners owners;
    size_t count;
    uint32_t nodes[HOLDERS_MAX];
    Oomen__Holder messages[HOLDERS_MAX], *list[HOLDERS_MAX];
};

/* After the strong pass. Chooses the owners too. */
void holders_choose(struct holders *holders, struct traversal *t);

/* NULL if the node is too small to be listed. */
Oomen__Holder *holders_find(struct holders *holders, uint32_t node);

/* An object belongs to the path that reached it first, which need not be the only one. This walks again without the
 * owning field of each large holder, while the time lasts, to see what is freed and who else holds it. */
void holders_test_ownership(struct holders *holders, struct traversal *t, uint64_t strong_bytes,
                            uint64_t strong_pass_us, uint64_t allowed_us);

#endif
