#include "agent/recorder/thread_labels.h"

#include "agent/os/clock.h"
#include "agent/os/task.h"
#include "agent/recorder/site_table.h"
#include "proto/thread_names.h"
#include <string.h>

enum { UNLABELLED_MAX = 16, NAMING_MS = 50 };

static struct thread_message unlabelled[UNLABELLED_MAX];
static size_t unlabelled_count;

void thread_labels_note_start(const struct thread_message *message)
{
    const struct site *site = site_table_find(message->stack_key);
    if (site && !site->label && unlabelled_count < UNLABELLED_MAX)
        unlabelled[unlabelled_count++] = *message;
}

/* A thread sets its name as it gets going. */
void thread_labels_apply(void)
{
    for (size_t i = unlabelled_count; i-- > 0;) {
        const struct thread_message thread = unlabelled[i];
        if (clock_us() < thread.at_us + MS_US(NAMING_MS))
            continue;
        unlabelled[i] = unlabelled[--unlabelled_count];
        struct site *site = site_table_find(thread.stack_key);
        struct name name;
        if (!site || site->label || !task_add_name(thread.tid, name_clear(&name)))
            continue;
        thread_name_screen(&name);
        name_fold_digits(&name);
        site->label = strdup(name.text);
        site->defined_in = 0; /* so that it is defined again */
        site->unwritten_samples++;
    }
}
