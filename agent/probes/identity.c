#include "agent/probes/identity.h"

#include "agent/heap/walker.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/spaces.h"
#include "agent/hotspot/zgc.h"
#include "agent/os/clock.h"
#include "agent/probes/service_name.h"
#include "agent/shared/host.h"
#include "agent/shared/latest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct name service, version;

static char *property(const char *key)
{
    char *value = NULL;
    return (*host.jvmti)->GetSystemProperty(host.jvmti, key, &value) == JVMTI_ERROR_NONE ? value : NULL;
}

static void add_property(const char *key, struct name *value)
{
    char *text = property(key);
    name_add(value, text ? text : "");
    host_free(text);
}

/* HotSpot's own version is the JDK's, except that 8u472 calls itself 25.472-b08. */
static void learn_version(void)
{
    char *text = property("java.vm.version");
    char *specification = property("java.vm.specification.version");
    const bool is_8 = text && specification && strcmp(specification, "1.8") == 0 && strncmp(text, "25.", 3) == 0;
    if (is_8)
        name_add(&version, "1.8.0_");
    if (text)
        name_add_raw(&version, (struct raw_text){text + 3 * is_8, strspn(text + 3 * is_8, "0123456789.")});
    host_free(text);
    host_free(specification);
}

void identity_learn(void)
{
    name_clear(&service);
    name_clear(&version);
    if (*host.options.service)
        name_add(&service, host.options.service);
    else
        service_name_find(add_property, &service);
    learn_version();
}

static void add_flag(struct identity *identity, const char *name, const char *value)
{
    char *text = identity->flags[identity->jvm.n_flags] = identity->flag_texts[identity->jvm.n_flags];
    (void)snprintf(text, IDENTITY_FLAG_BYTES, "%s=%s", name, value);
    identity->jvm.n_flags++;
}

static void read_flags(struct identity *identity)
{
    static const char *const sizes[] = {"MaxHeapSize",         "InitialHeapSize",          "MaxNewSize",
                                        "MaxMetaspaceSize",    "CompressedClassSpaceSize", "ReservedCodeCacheSize",
                                        "MaxDirectMemorySize", "ThreadStackSize",          "G1HeapRegionSize"};
    static const char *const switches[] = {
        "ExitOnOutOfMemoryError", "CrashOnOutOfMemoryError",     "HeapDumpOnOutOfMemoryError",
        "DisableExplicitGC",      "ExplicitGCInvokesConcurrent", "AlwaysPreTouch",
        "UseCodeCacheFlushing",   "UseStringDeduplication",      "UseTransparentHugePages"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const uint64_t value = vm_flag_u64(sizes[i]);
        char text[24];
        (void)snprintf(text, sizeof text, "%" PRIu64, value);
        if (value != 0 && value >> 60U == 0)
            add_flag(identity, sizes[i], text);
    }
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        add_flag(identity, switches[i], vm_flag_is_on(switches[i]) ? "true" : "false");
}

static void read_traits(struct identity *identity)
{
    Oomen__CollectorTraits *traits = identity->jvm.traits = &identity->traits;
    oomen__collector_traits__init(traits);
    SET(traits, frees_old_in_steps, gc_traits.frees_old_in_steps);
    SET(traits, leaves_garbage, gc_traits.leaves_garbage);
    SET(traits, has_region_size_flag, gc_traits.has_region_size_flag);
    SET(traits, resizes_eden, gc_traits.resizes_eden);
    SET(traits, keeps_gaps, gc_traits.keeps_gaps);
}

static void read_heap_format(Oomen__Jvm *jvm)
{
    jvm->collector = (char *)gc_traits.name;
    if (jvm->collector)
        SET(jvm, generational, gc_traits.is_generational);
    SET(jvm, uses_tlabs, vm_flag_is_on("UseTLAB"));
    if (zgc_reserve_bytes())
        SET(jvm, heap_reserve_bytes, zgc_reserve_bytes());
    if (hotspot_has(HOTSPOT_SPACES) && heap_shape.region_bytes)
        SET(jvm, region_bytes, heap_shape.region_bytes);
    if (!hotspot_has(HOTSPOT_OBJECTS))
        return;
    SET(jvm, compressed_oops, object_format.compressed_references);
    if (object_format.compressed_references) {
        SET(jvm, oop_shift, object_format.reference_shift);
        SET(jvm, oop_base_is_zero, object_format.reference_base == 0);
    }
    SET(jvm, compressed_class_pointers, object_format.compressed_classes);
    SET(jvm, compact_headers, object_format.compact_headers);
    SET(jvm, object_alignment_bytes, object_format.alignment_bytes);
    SET(jvm, header_bytes, object_format.header_bytes);
}

static void read_expectations(struct identity *identity)
{
    for (size_t i = 0; i < host.options.expectation_count; i++) {
        Oomen__Expectation *expectation = identity->expectations[i] = &identity->expectation_messages[i];
        oomen__expectation__init(expectation);
        expectation->field = host.options.expectations[i].field;
        expectation->bytes = host.options.expectations[i].bytes;
    }
    identity->jvm.expectations = identity->expectations;
    identity->jvm.n_expectations = host.options.expectation_count;
}

static void read_labels(struct identity *identity)
{
    for (size_t i = 0; i < host.options.label_count; i++) {
        Oomen__Label *label = identity->labels[i] = &identity->label_messages[i];
        oomen__label__init(label);
        name_add(name_clear(&identity->label_values[i]), host.options.labels[i].value);
        label->key = host.options.labels[i].key;
        label->value = identity->label_values[i].text;
    }
    identity->jvm.labels = identity->labels;
    identity->jvm.n_labels = host.options.label_count;
}

Oomen__Jvm *identity_read(struct identity *identity, const char *trace_path)
{
    Oomen__Jvm *jvm = &identity->jvm;
    oomen__jvm__init(jvm);
    SET(jvm, pid, (uint32_t)getpid());
    SET(jvm, start_epoch_ms, clock_start_epoch_ms());
    if (host.attached_at_us)
        SET(jvm, attached_at_us, host.attached_at_us);
    jvm->service = service.text;
    jvm->version = version.length ? version.text : NULL;
    char host_name[NAME_BYTES] = "";
    gethostname(host_name, sizeof host_name - 1);
    name_add(name_clear(&identity->host_name), host_name);
    jvm->host = identity->host_name.text;
    name_add(name_clear(&identity->trace_path), trace_path);
    jvm->trace_path = *trace_path ? identity->trace_path.text : NULL;
    jvm->notes = identity->notes;
    jvm->n_notes = notes_list(identity->notes);
    jvm->flags = identity->flags;
    read_labels(identity);
    read_expectations(identity);
    if (!host.is_live)
        return jvm;
    SET(jvm, samples_allocations, latest.sampling_interval_bytes != 0);
    SET(jvm, walks_heap, walker_is_possible() && host.options.holders);
    if (hotspot_has(HOTSPOT_TABLES)) {
        read_flags(identity);
        read_traits(identity);
        read_heap_format(jvm);
    }
    return jvm;
}
