#include "collector/heap/dominators.h"

#include "collector/cli.h"
#include "collector/heap/bulk.h"

enum { PROGRESS_EVERY = 1 << 20, LOOK_AHEAD = 8, MOST_EDGES_PASSED_UP = 16, RECENT_EDGES = 4096 };

struct back_edge {
    uint32_t from;
    uint32_t to_then_next; /* its target, until the edges are threaded into a list for each target */
};

/* Vertices are objects numbered in the order of a depth-first search, with 0 for the roots. Two arrays serve again in
 * each stage. */
struct search {
    const struct object_graph *graph;
    uint32_t *vertex_of; /* by object */
    uint32_t count, objects_met;
    uint32_t *parent; /* in the search, and at the end in the dominator tree */
    uint32_t *semi;
    uint32_t *spares[2];
    uint64_t *is_shared;
    uint64_t *is_held_twice, *is_pruned; /* by object. A pruned one has its dominator in vertex_of */
    struct back_edge *back_edges;
    size_t back_edge_count;
    uint32_t
        recent_edges[RECENT_EDGES]; /* by target: where its latest back edge may be, so that repeats are left out */
};

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* An edge from an ancestor needs no evaluating later, and neither does any edge to what a root holds. */
static bool note_other_edge(struct search *search, uint32_t from, uint32_t to)
{
    if (from < to) {
        search->semi[to] = lesser(search->semi[to], from);
        bits_set(search->is_shared, to);
    }
    const bool is_settled = search->semi[to] == 0 && bits_has(search->is_shared, to);
    uint32_t *recent = &search->recent_edges[to % RECENT_EDGES];
    if (from <= to || is_settled ||
        (*recent < search->back_edge_count && search->back_edges[*recent].from == from &&
         search->back_edges[*recent].to_then_next == to))
        return true;
    *recent = (uint32_t)search->back_edge_count;
    return search->back_edge_count < UINT32_MAX - 1 &&
           BULK_APPEND(search->back_edges, search->back_edge_count, (struct back_edge){from, to});
}

static void note_holding(struct search *search, uint64_t *is_held, uint32_t object)
{
    bits_set(bits_has(is_held, object) ? search->is_held_twice : is_held, object);
}

static bool find_held_twice(struct search *search)
{
    const struct object_graph *graph = search->graph;
    uint64_t *is_held = bits_new(graph->count);
    if (!is_held)
        return false;
    for (uint32_t i = 0; i < graph->root_count; i++)
        note_holding(search, is_held, graph->roots[i].object);
    for (uint32_t object = 1; object < graph->count; object++) {
        const struct references references = graph_references(graph, object);
        for (uint32_t i = 0; i < references.count; i++)
            if (references.targets[i])
                note_holding(search, is_held, references.targets[i]);
    }
    bulk_free(is_held);
    return true;
}

/* An object with one reference to it is dominated by that holder. If no vertex is left below it, then it dominates
 * none, so its edges may as well be its holder's, and its vertex can serve again. Most of a heap goes this way. */
static bool prune(struct search *search, uint32_t vertex)
{
    const uint32_t *object_of = search->spares[0];
    const uint32_t object = object_of[vertex];
    if (vertex + 1 < search->count || bits_has(search->is_held_twice, object))
        return true;
    const size_t end = search->back_edge_count;
    size_t first = end;
    for (; first > 0 && search->back_edges[first - 1].from == vertex; first--)
        if (end - first == MOST_EDGES_PASSED_UP)
            return true;
    bits_set(search->is_pruned, object);
    search->vertex_of[object] = object_of[search->parent[vertex]];
    search->count--;
    search->back_edge_count = first;
    bool has_memory = true;
    for (size_t i = first; i < end && has_memory; i++)
        has_memory = note_other_edge(search, search->parent[vertex], search->back_edges[i].to_then_next);
    return has_memory;
}

/* The way back is in `parent`, so it needs no stack. */
static bool search_from(struct search *search, uint32_t root)
{
    const struct object_graph *graph = search->graph;
    uint32_t *object_of = search->spares[0];
    uint32_t *followed = search->spares[1];
    struct references references = {&root, 1};
    uint32_t at = 0;
    for (uint32_t next = 0;;) {
        if (next == references.count) {
            if (at == 0)
                return true;
            if (!prune(search, at))
                return false;
            at = search->parent[at];
            if (at == 0)
                return true;
            references = graph_references(graph, object_of[at]);
            next = followed[at];
            continue;
        }
        if (references.count - next > LOOK_AHEAD)
            __builtin_prefetch(&search->vertex_of[references.targets[next + LOOK_AHEAD]]);
        const uint32_t target = references.targets[next++];
        if (target && search->vertex_of[target] && !note_other_edge(search, at, search->vertex_of[target]))
            return false;
        if (!target || search->vertex_of[target])
            continue;
        const uint32_t vertex = search->vertex_of[target] = search->count++;
        search->parent[vertex] = search->semi[vertex] = at;
        object_of[vertex] = target;
        followed[at] = next;
        at = vertex;
        references = graph_references(graph, target);
        next = 0;
        if (++search->objects_met % PROGRESS_EVERY == 0)
            cli_progress("finding dominators", search->objects_met, graph->count);
    }
}

/* The least semidominator on the path up from a vertex, as far as it is past `limit`. It halves that path. */
static uint32_t evaluate(uint32_t *ancestor, uint32_t *least, uint32_t vertex, uint32_t limit)
{
    uint32_t found = UINT32_MAX;
    for (; vertex > limit; vertex = ancestor[vertex]) {
        const uint32_t above = ancestor[vertex];
        if (above > limit) {
            least[vertex] = lesser(least[vertex], least[above]);
            ancestor[vertex] = ancestor[above];
        }
        found = lesser(found, least[vertex]);
    }
    return found;
}

static void find_semidominators(struct search *search)
{
    uint32_t *ancestor = search->spares[0];
    uint32_t *least = search->spares[1]; /* until a vertex's turn, one more than the index of its first back edge */
    for (uint32_t vertex = 0; vertex < search->count; vertex++)
        least[vertex] = 0;
    for (uint32_t i = 0; i < search->back_edge_count; i++) {
        const uint32_t to = search->back_edges[i].to_then_next;
        search->back_edges[i].to_then_next = least[to];
        least[to] = i + 1;
    }
    for (uint32_t vertex = search->count; vertex-- > 1;) {
        for (uint32_t edge = least[vertex]; edge; edge = search->back_edges[edge - 1].to_then_next) {
            const uint32_t other = evaluate(ancestor, least, search->back_edges[edge - 1].from, vertex);
            search->semi[vertex] = lesser(search->semi[vertex], other);
            if (other < vertex)
                bits_set(search->is_shared, vertex);
        }
        least[vertex] = search->semi[vertex];
        ancestor[vertex] = search->parent[vertex];
    }
}

/* The dominator is the first ancestor in the tree so far that is not past the semidominator. The jumps are Myers's
 * skew-binary ones, which reach any ancestor in logarithmic time. */
static void find_immediate_dominators(struct search *search)
{
    uint32_t *jump = search->spares[0];
    uint32_t *depth = search->spares[1];
    jump[0] = depth[0] = 0;
    for (uint32_t vertex = 1; vertex < search->count; vertex++) {
        uint32_t above = search->parent[vertex];
        while (above > search->semi[vertex])
            above = jump[above] > search->semi[vertex] ? jump[above] : search->parent[above];
        search->parent[vertex] = above;
        depth[vertex] = depth[above] + 1;
        const uint32_t far = jump[above];
        jump[vertex] = depth[above] - depth[far] == depth[far] - depth[jump[far]] ? jump[far] : above;
    }
}

static void renumber(struct search *search, struct dominators *found)
{
    uint32_t *object_of = search->spares[0];
    for (uint32_t object = search->graph->count; object-- > 0;)
        if (!bits_has(search->is_pruned, object))
            object_of[search->vertex_of[object]] = object;
    for (uint32_t object = 1; object < search->graph->count; object++) {
        const uint32_t vertex = search->vertex_of[object];
        if (bits_has(search->is_pruned, object))
            continue;
        if (bits_has(search->is_shared, vertex))
            bits_set(found->is_shared, object);
        found->of[object] = object_of[search->parent[vertex]];
    }
}

bool dominators_find(const struct object_graph *graph, struct dominators *found)
{
    const uint32_t count = graph->count;
    *found = (struct dominators){BULK_NEW(uint32_t, count), bits_new(count)};
    struct search search = {graph,
                            found->of,
                            1,
                            0,
                            BULK_NEW(uint32_t, count),
                            BULK_NEW(uint32_t, count),
                            {BULK_NEW(uint32_t, count), BULK_NEW(uint32_t, count)},
                            bits_new(count),
                            bits_new(count),
                            bits_new(count)};
    bool is_found = found->of && found->is_shared && search.parent && search.semi && search.spares[0] &&
                    search.spares[1] && search.is_shared && search.is_held_twice && search.is_pruned &&
                    find_held_twice(&search);
    for (uint32_t i = 0; is_found && i < graph->root_count; i++)
        is_found = search_from(&search, graph->roots[i].object);
    if (is_found) {
        find_semidominators(&search);
        find_immediate_dominators(&search);
        renumber(&search, found);
    }
    void *const arrays[] = {search.parent,    search.semi,       search.spares[0],     search.spares[1],
                            search.is_shared, search.back_edges, search.is_held_twice, search.is_pruned};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        bulk_free(arrays[i]);
    return is_found;
}

void dominators_free(struct dominators *dominators)
{
    bulk_free(dominators->of);
    bulk_free(dominators->is_shared);
    *dominators = (struct dominators){0};
}
