#include "collector/live/areas_json.h"

#include "collector/json.h"
#include "collector/live/panels.h"
#include "collector/ranking.h"
#include "collector/report/report.h"

#include <math.h>

#define KNOWN_FLAG(message, field) ((message)->has_##field ? json_boolean((message)->field) : json_null())

static json_t *gauges_json(const struct model *model)
{
    json_t *areas = json_object();
    for (unsigned i = 0; i < oomen__area__descriptor.n_values; i++) {
        const Oomen__Area area = (Oomen__Area)oomen__area__descriptor.values[i].value;
        if (area == OOMEN__AREA__AREA_NONE || area == OOMEN__AREA__AREA_THREADS || area == OOMEN__AREA__AREA_STACK)
            continue;
        const Oomen__Gauge *gauge = model_gauge(model, area);
        json_object_set_new(areas, text_area_key(area),
                            json_pack("{so so so}", "used_bytes", JSON_KNOWN(gauge, used), "committed_bytes",
                                      JSON_KNOWN(gauge, committed), "limit_bytes", JSON_KNOWN(gauge, limit)));
    }
    return areas;
}

static json_t *regions_json(const Oomen__Regions *regions, const Oomen__Jvm *jvm)
{
    if (!regions)
        return json_null();
    json_t *list = json_array();
    for (size_t i = 0; i < regions->n_kinds; i++) {
        json_t *region = json_pack("{ss so so}", "kind", panels_region_key(regions->kinds[i]), "used_bytes",
                                   json_count(regions->used_bytes[i]), "capacity_bytes", JSON_KNOWN(jvm, region_bytes));
        for (uint32_t n = 0; n < regions->run_lengths[i] && json_array_size(list) < AREAS_JSON_MAX_REGIONS; n++)
            if (json_array_append(list, region) != 0)
                break;
        json_decref(region);
    }
    return list;
}

static json_t *ages_json(const Oomen__Ages *ages)
{
    if (!ages || ages->n_bytes == 0)
        return json_null();
    json_t *list = json_array();
    for (size_t age = 0; age < ages->n_bytes; age++)
        json_array_append_new(list, json_count(ages->bytes[age]));
    return list;
}

static json_t *headers_json(const Oomen__Headers *headers)
{
    if (!headers)
        return json_null();
    json_t *ages = headers->n_ages > 0 ? json_array() : json_null();
    for (size_t age = 0; age < headers->n_ages; age++)
        json_array_append_new(ages, json_count(headers->ages[age]));
    return json_pack("{so so so so so so so so}", "sampled", JSON_KNOWN(headers, sampled), "hashed",
                     JSON_KNOWN(headers, hashed), "locked", JSON_KNOWN(headers, locked), "inflated",
                     JSON_KNOWN(headers, inflated), "ages", ages, "in_eden", JSON_KNOWN(headers, in_eden),
                     "in_survivor", JSON_KNOWN(headers, in_survivor), "in_old", JSON_KNOWN(headers, in_old));
}

static json_t *threads_json(const Oomen__Threads *threads)
{
    if (!threads)
        return json_null();
    json_t *list = json_array();
    for (size_t i = 0; i < threads->n_threads; i++) {
        const Oomen__Thread *thread = threads->threads[i];
        json_t *pc = thread->has_bci ? json_pack("{so so so}", "method", json_name(thread->method), "bci",
                                                 json_count(thread->bci), "line", JSON_KNOWN(thread, line))
                                     : json_null();
        json_array_append_new(list, json_pack("{so so so so so so}", "name", json_name(thread->name), "state",
                                              json_name(thread->state), "method", json_name(thread->method), "pc", pc,
                                              "stack_size_bytes", JSON_KNOWN(thread, stack_size_bytes),
                                              "stack_used_bytes", JSON_KNOWN(thread, stack_used_bytes)));
    }
    return list;
}

static json_t *layout_json(const Oomen__Jvm *jvm)
{
    return json_pack("{so so so so so so so so}", "header_bytes", JSON_KNOWN(jvm, header_bytes), "compact_headers",
                     KNOWN_FLAG(jvm, compact_headers), "alignment_bytes", JSON_KNOWN(jvm, object_alignment_bytes),
                     "compressed_oops", KNOWN_FLAG(jvm, compressed_oops), "oop_shift", JSON_KNOWN(jvm, oop_shift),
                     "oop_base_is_zero", KNOWN_FLAG(jvm, oop_base_is_zero), "compressed_class_pointers",
                     KNOWN_FLAG(jvm, compressed_class_pointers), "uses_tlabs", KNOWN_FLAG(jvm, uses_tlabs));
}

static json_t *counters_json(const struct model *model)
{
    const Oomen__Checkpoint *state = model_state(model);
    const Oomen__Snapshot *now = state->snapshot;
    const Oomen__Gauge *threads = model_gauge(model, OOMEN__AREA__AREA_THREADS);
    return json_pack(
        "{so so so so so so so so so so so so}", "allocated_bytes", JSON_KNOWN(now, allocated_bytes), "promoted_bytes",
        JSON_KNOWN(now, promoted_bytes), "allocated_bytes_per_s",
        json_measure(state->has_allocated_bytes_per_s ? state->allocated_bytes_per_s : NAN), "promoted_bytes_per_s",
        json_measure(state->has_promoted_bytes_per_s ? state->promoted_bytes_per_s : NAN), "tlab_bytes",
        JSON_KNOWN(now, tlab_bytes), "tlab_waste_bytes", JSON_KNOWN(now, tlab_waste_bytes), "classes_loaded",
        JSON_KNOWN(now, classes_loaded), "classes_unloaded", JSON_KNOWN(now, classes_unloaded), "interned_strings",
        JSON_KNOWN(now, interned_strings), "direct_buffers", JSON_KNOWN(now, direct_buffers), "threads",
        JSON_KNOWN(threads, used), "thread_limit", JSON_KNOWN(threads, limit));
}

static json_t *references_json(const Oomen__Snapshot *now, const Oomen__Walk *walk)
{
    return json_pack("{so so so so}", "soft",
                     now && now->has_soft_references ? json_count(now->soft_references)
                                                     : JSON_KNOWN(walk, soft_references),
                     "weak", JSON_KNOWN(walk, weak_references), "phantom", JSON_KNOWN(walk, phantom_references),
                     "finalizer_backlog", JSON_KNOWN(now, finalizer_backlog));
}

json_t *areas_json(const struct model *model)
{
    const Oomen__Checkpoint *state = model_state(model);
    const Oomen__Census *census = ranking_classes(state);
    const Oomen__Jvm unknown = OOMEN__JVM__INIT;
    const Oomen__Jvm *jvm = state->jvm ? state->jvm : &unknown;
    return json_pack("{so so so so so so so so so so so so}", "at_s", json_seconds_if(true, model_now_us(model)),
                     "areas", gauges_json(model), "regions", regions_json(state->regions, jvm), "ages",
                     ages_json(state->ages), "tenuring_threshold", JSON_KNOWN(state->ages, tenuring_threshold),
                     "headers", headers_json(state->headers), "threads", threads_json(state->threads), "layout",
                     layout_json(jvm), "classes", census ? census_value(census) : json_null(), "counters",
                     counters_json(model), "references", references_json(state->snapshot, state->walk), "notes",
                     json_names(jvm->notes, jvm->n_notes));
}
