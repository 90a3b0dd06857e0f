#include "model/store/episodes.h"

#include "model/store/message.h"

const Oomen__Episode *episodes_latest(const struct model *model, Oomen__Area area)
{
    for (size_t i = model->memory->n_episodes; i-- > 0;) {
        if (model->memory->episodes[i]->failure->area == area) {
            return model->memory->episodes[i];
        }
    }
    return NULL;
}

void episodes_forget(Oomen__Checkpoint *memory, size_t most)
{
    while (memory->n_episodes > most) {
        size_t victim = 0;
        while (victim < memory->n_episodes && memory->episodes[victim]->failure->area != OOMEN__AREA__AREA_STACK) {
            victim++;
        }
        if (victim == memory->n_episodes) {
            victim = memory->n_episodes > 2;
        }
        message_remove(memory->episodes, &memory->n_episodes, victim);
    }
}

uint64_t episodes_count(const struct model *model, Oomen__Area area)
{
    uint64_t count = 0;
    for (size_t i = 0; i < model->memory->n_episodes; i++) {
        const Oomen__Episode *episode = model->memory->episodes[i];
        if (episode->failure->area == area) {
            count = episode->last_count + (area == OOMEN__AREA__AREA_STACK ? count : 0);
        }
    }
    return count;
}
