#include "model/store/checkpoint.h"

#include "model/store/alerts.h"
#include "model/store/episodes.h"
#include "model/store/message.h"
#include "model/store/series.h"

/* How much of each kind of detail survives. Views lose theirs before the forecast and the verdict lose any. */
struct allowance {
    size_t threads;
    size_t classes;
    bool keeps_regions;
    size_t holders;
    size_t history_points;
    size_t histories;
    size_t track_points;
    size_t alerts;
    size_t episodes;
    size_t suspects;
    size_t frames;
};

static const struct allowance ALLOWANCES[] = {
    {64, 40, true, 64, SERIES_COARSE_POINTS, MOST_HISTORIES, SERIES_FINE_POINTS, MOST_ALERTS, MOST_EPISODES, 3, 64},
    {16, 12, true, 24, SERIES_COARSE_POINTS, MOST_HISTORIES, SERIES_FINE_POINTS, MOST_ALERTS, MOST_EPISODES, 3, 64},
    {0, 3, false, 12, 24, 24, SERIES_FINE_POINTS, 32, 8, 3, 64},
    {0, 3, false, 6, 16, 12, 80, 16, 6, 3, 32},
    {0, 3, false, 4, 12, 8, 48, 12, 4, 2, 24},
    {0, 1, false, 2, 10, 6, 32, 8, 3, 1, 16},
    {0, 1, false, 1, 8, 3, 20, 8, 2, 1, 8},
    {0, 0, false, 0, 0, 0, 12, 0, 1, 1, 2},
    {0, 0, false, 0, 0, 0, 0, 0, 0, 0, 0},
};

static void trim_census(Oomen__Census *census, size_t classes)
{
    if (census) {
        message_truncate(census->classes, &census->n_classes, classes);
    }
}

/* Direct buffers and loaders weigh little in the heap, so the first holder of each is spared. */
static void trim_holders(Oomen__Walk *walk, size_t most)
{
    bool has_direct = false;
    bool has_classes = false;
    for (size_t i = 0; i < walk->n_holders;) {
        const Oomen__Holder *holder = walk->holders[i];
        const bool is_spared =
            (holder->direct_bytes + holder->mapped_bytes > 0 && !has_direct) || (holder->classes > 1 && !has_classes);
        has_direct |= holder->direct_bytes + holder->mapped_bytes > 0;
        has_classes |= holder->classes > 1;
        if (i < most || (is_spared && most > 0)) {
            i++;
        } else {
            message_remove(walk->holders, &walk->n_holders, i);
        }
    }
}

static void trim_views(Oomen__Checkpoint *checkpoint, const struct allowance *allowance)
{
    Oomen__Threads *threads = checkpoint->threads;
    if (threads && threads->n_threads > allowance->threads) {
        threads->has_omitted = true;
        threads->omitted += (uint32_t)(threads->n_threads - allowance->threads);
        message_truncate(threads->threads, &threads->n_threads, allowance->threads);
    }
    if (!allowance->keeps_regions) {
        message_set(&checkpoint->regions, NULL);
    }
    trim_census(checkpoint->heap_census, allowance->classes);
    trim_census(checkpoint->code_census, allowance->classes);
    if (checkpoint->walk) {
        trim_census(checkpoint->walk->census, allowance->classes);
        trim_holders(checkpoint->walk, allowance->holders);
        message_truncate(checkpoint->walk->owners, &checkpoint->walk->n_owners, 4 * allowance->holders);
    }
}

static void trim_history(Oomen__Checkpoint *checkpoint, const struct allowance *allowance)
{
    while (checkpoint->n_histories > allowance->histories) {
        size_t smallest = 0;
        for (size_t i = 1; i < checkpoint->n_histories; i++) {
            if (history_weight(checkpoint->histories[i]) < history_weight(checkpoint->histories[smallest])) {
                smallest = i;
            }
        }
        message_remove(checkpoint->histories, &checkpoint->n_histories, smallest);
    }
    for (size_t i = 0; i < checkpoint->n_histories; i++) {
        series_thin(checkpoint->histories[i]->size, allowance->history_points);
        series_thin(checkpoint->histories[i]->entries, allowance->history_points);
    }
    series_thin(checkpoint->soft_references, allowance->history_points);
    series_thin(checkpoint->address_space, allowance->history_points);
    series_thin(checkpoint->tmpfs, allowance->history_points);
    series_thin(checkpoint->other_processes, allowance->history_points);
    series_thin(checkpoint->malloc_kept, allowance->history_points);
    series_thin(checkpoint->finalizer_backlog, allowance->history_points);
    for (size_t i = 0; i < checkpoint->n_tracks; i++) {
        series_thin(checkpoint->tracks[i]->kept, allowance->track_points);
        series_thin(checkpoint->tracks[i]->occupied, allowance->track_points);
    }
    alerts_forget(checkpoint, allowance->alerts);
}

static void trim_episodes(Oomen__Checkpoint *checkpoint, const struct allowance *allowance)
{
    episodes_forget(checkpoint, allowance->episodes);
    for (size_t i = 0; i < checkpoint->n_episodes; i++) {
        Oomen__Failure *failure = checkpoint->episodes[i]->failure;
        Oomen__Verdict *verdict = checkpoint->episodes[i]->verdict;
        message_truncate_strings(failure->stack, &failure->n_stack, allowance->frames);
        message_truncate_strings(failure->entered_by, &failure->n_entered_by, allowance->frames);
        if (verdict) {
            message_truncate(verdict->suspects, &verdict->n_suspects, allowance->suspects);
            for (size_t rank = 0; rank < verdict->n_suspects; rank++) {
                Oomen__Suspect *suspect = verdict->suspects[rank];
                message_truncate_strings(suspect->stack, &suspect->n_stack, allowance->frames);
                series_thin(suspect->history, allowance->history_points);
            }
        }
    }
}

static bool fits(const Oomen__Checkpoint *checkpoint, size_t budget_bytes)
{
    return oomen__checkpoint__get_packed_size(checkpoint) <= budget_bytes;
}

Oomen__Checkpoint *checkpoint_make(const struct model *model, size_t budget_bytes)
{
    Oomen__Checkpoint *checkpoint = message_copy(model->memory);
    if (!checkpoint) {
        return NULL;
    }
    for (size_t i = 0; i < sizeof ALLOWANCES / sizeof *ALLOWANCES && !fits(checkpoint, budget_bytes); i++) {
        trim_views(checkpoint, &ALLOWANCES[i]);
        trim_history(checkpoint, &ALLOWANCES[i]);
        trim_episodes(checkpoint, &ALLOWANCES[i]);
    }
    if (!fits(checkpoint, budget_bytes)) {
        const Oomen__Checkpoint empty = OOMEN__CHECKPOINT__INIT;
        message_free(checkpoint);
        return message_copy(&empty);
    }
    return checkpoint;
}

bool checkpoint_regions_are_sound(const Oomen__Regions *regions)
{
    return !regions || (regions->n_kinds == regions->n_run_lengths && regions->n_used_bytes == regions->n_run_lengths);
}

bool checkpoint_walk_is_sound(const Oomen__Walk *walk)
{
    bool is_sound = !walk || walk->n_owners <= MOST_OWNERS;
    for (size_t i = 0; walk && is_sound && i < walk->n_owners; i++) {
        is_sound = !walk->owners[i]->has_parent || walk->owners[i]->parent < i;
    }
    return is_sound;
}

static bool suspects_are_sound(const Oomen__Verdict *verdict)
{
    bool is_sound = true;
    for (size_t i = 0; verdict && is_sound && i < verdict->n_suspects; i++) {
        is_sound = series_is_sound(verdict->suspects[i]->history);
    }
    return is_sound;
}

bool checkpoint_is_sound(const Oomen__Checkpoint *checkpoint)
{
    bool is_sound = checkpoint->n_tracks <= MODEL_FORECAST_AREA_COUNT && checkpoint->n_alerts <= MOST_ALERTS &&
                    checkpoint->n_histories <= MOST_HISTORIES && checkpoint->n_episodes <= MOST_EPISODES &&
                    checkpoint_regions_are_sound(checkpoint->regions) && checkpoint_walk_is_sound(checkpoint->walk) &&
                    series_is_sound(checkpoint->soft_references) && series_is_sound(checkpoint->finalizer_backlog) &&
                    series_is_sound(checkpoint->address_space) && series_is_sound(checkpoint->tmpfs) &&
                    series_is_sound(checkpoint->other_processes) && series_is_sound(checkpoint->malloc_kept);
    for (size_t i = 0; is_sound && i < checkpoint->n_tracks; i++) {
        is_sound = series_is_sound(checkpoint->tracks[i]->kept) && series_is_sound(checkpoint->tracks[i]->occupied);
    }
    for (size_t i = 0; is_sound && i < checkpoint->n_episodes; i++) {
        is_sound = suspects_are_sound(checkpoint->episodes[i]->verdict);
    }
    for (size_t i = 0; is_sound && i < checkpoint->n_histories; i++) {
        is_sound =
            series_is_sound(checkpoint->histories[i]->size) && series_is_sound(checkpoint->histories[i]->entries);
    }
    return is_sound;
}
