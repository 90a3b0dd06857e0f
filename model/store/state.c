#include "model/store/state.h"

const Oomen__Area MODEL_FORECAST_AREAS[MODEL_FORECAST_AREA_COUNT] = {
    OOMEN__AREA__AREA_HEAP,       OOMEN__AREA__AREA_METASPACE, OOMEN__AREA__AREA_CLASS_SPACE,
    OOMEN__AREA__AREA_CODE_CACHE, OOMEN__AREA__AREA_DIRECT,    OOMEN__AREA__AREA_THREADS,
    OOMEN__AREA__AREA_NATIVE,     OOMEN__AREA__AREA_MAPPED,    OOMEN__AREA__AREA_CONTAINER,
};

const Oomen__Gauge *snapshot_gauge(const Oomen__Snapshot *snapshot, Oomen__Area area)
{
    for (size_t i = 0; snapshot && i < snapshot->n_gauges; i++) {
        if (snapshot->gauges[i]->area == area) {
            return snapshot->gauges[i];
        }
    }
    return NULL;
}

const Oomen__Gauge *state_gauge(const struct model *model, Oomen__Area area)
{
    return snapshot_gauge(model->memory->snapshot, area);
}

const char *state_flag(const struct model *model, const char *name)
{
    const Oomen__Jvm *jvm = model->memory->jvm;
    const size_t length = strlen(name);
    for (size_t i = 0; jvm && i < jvm->n_flags; i++) {
        if (strncmp(jvm->flags[i], name, length) == 0 && jvm->flags[i][length] == '=') {
            return jvm->flags[i] + length + 1;
        }
    }
    return NULL;
}

static Oomen__Track *find_track(const Oomen__Checkpoint *memory, Oomen__Area area)
{
    for (size_t i = 0; i < memory->n_tracks; i++) {
        if (memory->tracks[i]->area == area) {
            return memory->tracks[i];
        }
    }
    return NULL;
}

const Oomen__Track *state_track(const struct model *model, Oomen__Area area)
{
    return find_track(model->memory, area);
}

Oomen__Track *state_track_to_change(struct model *model, Oomen__Area area)
{
    return find_track(model->memory, area);
}

static struct outlook outlook_of(const struct model *model, Oomen__Area area)
{
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        if (MODEL_FORECAST_AREAS[i] == area) {
            return model->outlooks[i];
        }
    }
    return (struct outlook){0};
}

const Oomen__Growth *state_growth(const struct model *model, Oomen__Area area)
{
    return outlook_of(model, area).is_growing ? state_track(model, area)->growth : NULL;
}

bool state_is_paused(const struct model *model, Oomen__Area area)
{
    return outlook_of(model, area).is_paused;
}

const Oomen__CollectorTraits *state_traits(const struct model *model)
{
    static const Oomen__CollectorTraits none = OOMEN__COLLECTOR_TRAITS__INIT;
    const Oomen__Jvm *jvm = model->memory->jvm;
    return jvm && jvm->traits ? jvm->traits : &none;
}
