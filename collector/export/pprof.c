/* A gzipped pprof profile with Go's four heap sample types, and each site's class as its leaf frame.
 *
 * Protobuf messages merge when they are concatenated, so the profile is written as many small ones. */
#include "collector/export/export.h"
#include "collector/ranking.h"
#include "model/model.h"
#include "proto/pprof.pb-c.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

struct writer {
    ProtobufCBuffer buffer; /* first, so that it leads back to the writer */
    gzFile file;
    json_t *strings;   /* text to index */
    json_t *locations; /* frame to id */
    bool is_whole;
};

static void append(ProtobufCBuffer *buffer, size_t size_bytes, const uint8_t *data)
{
    struct writer *writer = (struct writer *)buffer;
    writer->is_whole &= gzfwrite(data, 1, size_bytes, writer->file) == size_bytes;
}

/* True if the key is new. Numbers are given out in order, from 0. */
static bool number(struct writer *writer, json_t *table, const char *key, int64_t *index)
{
    const json_t *known = json_object_get(table, key);
    *index = known ? json_integer_value(known) : (int64_t)json_object_size(table);
    writer->is_whole &= known || json_object_set_new(table, key, json_integer(*index)) == 0;
    return !known;
}

static int64_t string_index(struct writer *writer, const char *text)
{
    int64_t index = 0;
    if (number(writer, writer->strings, text, &index)) {
        Pprof__Profile part = PPROF__PROFILE__INIT;
        part.n_string_table = 1;
        part.string_table = (char **)&text;
        pprof__profile__pack_to_buffer(&part, &writer->buffer);
    }
    return index;
}

static uint64_t location_id(struct writer *writer, const char *untrusted)
{
    struct safe_name frame = text_safe(untrusted);
    int64_t index = 0;
    if (!number(writer, writer->locations, frame.text, &index))
        return (uint64_t)index + 1;
    Pprof__Line line = PPROF__LINE__INIT;
    Pprof__Function function = PPROF__FUNCTION__INIT;
    Pprof__Location location = PPROF__LOCATION__INIT;
    char *colon = strrchr(frame.text, ':');
    if (colon && colon[1] != '\0' && colon[1 + strspn(colon + 1, "0123456789")] == '\0') {
        line.line = strtoll(colon + 1, NULL, 10);
        *colon = '\0';
    }
    location.id = function.id = line.function_id = (uint64_t)index + 1;
    function.name = string_index(writer, frame.text);
    location.n_line = 1;
    location.line = (Pprof__Line *[]){&line};
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.n_function = part.n_location = 1;
    part.function = (Pprof__Function *[]){&function};
    part.location = (Pprof__Location *[]){&location};
    pprof__profile__pack_to_buffer(&part, &writer->buffer);
    return location.id;
}

static Pprof__ValueType value_type(struct writer *writer, const char *type, const char *unit)
{
    Pprof__ValueType value = PPROF__VALUE_TYPE__INIT;
    value.type = string_index(writer, type);
    value.unit = string_index(writer, unit);
    return value;
}

static void write_header(struct writer *writer, const struct model *model)
{
    const Oomen__Checkpoint *state = model_state(model);
    string_index(writer, "");
    Pprof__ValueType types[] = {
        value_type(writer, "alloc_objects", "count"), value_type(writer, "alloc_space", "bytes"),
        value_type(writer, "inuse_objects", "count"), value_type(writer, "inuse_space", "bytes")};
    Pprof__ValueType period_type = value_type(writer, "space", "bytes");
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.n_sample_type = sizeof types / sizeof *types;
    part.sample_type = (Pprof__ValueType *[]){&types[0], &types[1], &types[2], &types[3]};
    part.period_type = &period_type;
    part.has_period = state->snapshot && state->snapshot->has_sampling_interval_bytes;
    part.period = part.has_period ? (int64_t)state->snapshot->sampling_interval_bytes : 0;
    part.has_time_nanos = state->jvm && state->jvm->has_start_epoch_ms;
    /* The moment shown, as in Go's heap profiles. Pyroscope files a profile under it, and refuses one an hour old. */
    const uint64_t start_epoch_us = part.has_time_nanos ? state->jvm->start_epoch_ms * 1000 : 0;
    part.time_nanos = (int64_t)((start_epoch_us + model_now_us(model)) * 1000);
    pprof__profile__pack_to_buffer(&part, &writer->buffer);
}

static Pprof__Label label(struct writer *writer, const char *key, uint64_t value)
{
    Pprof__Label numeric = PPROF__LABEL__INIT;
    numeric.key = string_index(writer, key);
    numeric.has_num = true;
    numeric.num = (int64_t)value;
    return numeric;
}

static void write_site(struct writer *writer, const struct model_site *site, const char *owner)
{
    uint64_t *ids = calloc(site->frame_count + 1, sizeof *ids);
    if (!ids) {
        writer->is_whole = false;
        return;
    }
    ids[0] = location_id(writer, site->class_name);
    for (size_t i = 0; i < site->frame_count; i++)
        ids[i + 1] = location_id(writer, site->frames[i]);
    int64_t values[] = {(int64_t)site->allocated_objects, (int64_t)site->allocated_bytes, (int64_t)site->live_objects,
                        (int64_t)site->live_bytes};
    Pprof__Label size =
        label(writer, "bytes", site->allocated_objects ? site->allocated_bytes / site->allocated_objects : 0);
    Pprof__Label age = label(writer, "gcs_survived", site->gcs_survived);
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_location_id = site->frame_count + 1;
    sample.location_id = ids;
    sample.n_value = sizeof values / sizeof *values;
    sample.value = values;
    Pprof__Label held = PPROF__LABEL__INIT;
    held.key = string_index(writer, "owner");
    held.has_str = true;
    held.str = string_index(writer, owner ? text_safe(owner).text : "");
    sample.n_label = owner ? 3 : 2;
    sample.label = (Pprof__Label *[]){&size, &age, &held};
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.n_sample = 1;
    part.sample = (Pprof__Sample *[]){&sample};
    pprof__profile__pack_to_buffer(&part, &writer->buffer);
    free(ids);
}

bool export_pprof(FILE *out, const struct export_request *request)
{
    const struct model_site **sites = ranking_sites(request->model);
    const int fd = dup(fileno(out));
    struct writer writer = {{append}, gzdopen(fd, "wb"), json_object(), json_object()};
    writer.is_whole = sites && writer.file && writer.strings && writer.locations;
    if (writer.is_whole)
        write_header(&writer, request->model);
    for (size_t i = 0; sites && writer.is_whole && sites[i]; i++)
        if (sites[i]->area == request->area)
            write_site(&writer, sites[i],
                       ranking_owner_of_site(model_state(request->model)->walk, request->verdict, sites[i]->id));
    if (writer.file)
        writer.is_whole &= gzclose(writer.file) == Z_OK;
    else if (fd >= 0)
        close(fd);
    json_decref(writer.strings);
    json_decref(writer.locations);
    free(sites);
    return writer.is_whole;
}
