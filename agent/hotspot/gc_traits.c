#include "agent/hotspot/gc_traits.h"

#include "agent/hotspot/jdk.h"
#include "agent/hotspot/vmstructs.h"

static bool is_serial(void)
{
    /* JDK 8 runs it on a small machine without setting its flag. */
    return !vm_flag_is_on("UseConcMarkSweepGC") && !vm_flag_is_on("UseEpsilonGC");
}

/* JDK 21 to 23 have both kinds of ZGC, and a flag. */
static bool has_generations(void)
{
    return vm_flag_exists("ZGenerational") ? vm_flag_is_on("ZGenerational")
                                           : vm_field(NULL, "ZGlobalsForVMStructs::_ZPointerLoadShift") != VM_ABSENT;
}

#define STOP_THE_WORLD .is_generational = true, .headers_have_ages = true
#define ZGC                                                                                                            \
    "ZGC", LAYOUT_Z, .heap_is_shared_memory = true, .is_concurrent = true, .colours_references = true,                 \
                     .counts_cycles = true, .counts_soft_references = true, .stalls_for_cycle = true,                  \
                     .keeps_gaps = true

/* The first row is taken whose flag is on, if it has one, and whose condition holds. */
static const struct {
    const char *flag;
    bool (*holds)(void);
    struct gc_traits traits;
} rows[] = {
    {"UseG1GC",
     NULL,
     {"G1", LAYOUT_G1, STOP_THE_WORLD, .has_marking_pauses = true, .rough_total_lags = true,
      .frees_humongous_early = true, .frees_old_in_steps = true, .has_region_size_flag = true}},
    {"UseParallelGC", NULL, {"Parallel", LAYOUT_PARALLEL, STOP_THE_WORLD, .resizes_eden = true}},
    {"UseZGC",
     has_generations,
     {ZGC, .is_generational = true, .weak_handles_pin = true, .safepoint_stops_evacuation = true,
      .has_thorough_cycles = true}},
    {"UseZGC", NULL, {ZGC}},
    {"UseShenandoahGC",
     NULL,
     {"Shenandoah", LAYOUT_SHENANDOAH, .is_concurrent = true, .stalls_in_pause = true, .leaves_garbage = true}},
    {NULL, is_serial, {"Serial", LAYOUT_SERIAL, STOP_THE_WORLD}},
    {NULL, NULL, {NULL, LAYOUT_UNKNOWN, STOP_THE_WORLD}},
};

struct gc_traits gc_traits;

void gc_traits_choose(void)
{
    size_t i = 0;
    while ((rows[i].flag && !vm_flag_is_on(rows[i].flag)) || (rows[i].holds && !rows[i].holds()))
        i++;
    gc_traits = rows[i].traits;
    gc_traits.eden_may_fill_young = gc_traits.layout == LAYOUT_SERIAL && jdk.feature >= 26;
    gc_traits.may_hang_in_death = gc_traits.layout == LAYOUT_G1 && jdk.feature == 8;
}
