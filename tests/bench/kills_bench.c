/* Kills real JVMs and their collectors at random moments, and measures how much time the traces then lack.
 * Usage: ./build.sh bench kills [ROUNDS]. Each round kills one of each, every other time in a write that thins the
 * trace. */
#include "collector/recording.h"
#include "tests/support/server.h"
#include "tests/support/thinning.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { LONGEST_RUN_MS = 5000 };

struct losses {
    int thinning;
    double sum_s;
    double most_s;
};

static void kill_and_measure(struct process *victim, const char *pattern, struct losses *losses)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    process_kill(victim, SIGKILL);
    struct recording *recording = recording_open(file_matching(pattern));
    struct model *model = recording ? recording_load(recording, RECORDING_END) : NULL;
    if (!model || trace_reader_verify(recording_reader(recording)).damaged_segments > 0)
        test_fail("a kill left %s unreadable or damaged", pattern);
    const double last_s = (double)model_state(model)->jvm->start_epoch_ms / 1e3 + (double)model_now_us(model) / 1e6;
    const double lost_s = (double)now.tv_sec + (double)now.tv_nsec / 1e9 - last_s;
    losses->thinning += file_size("hanging") == 0;
    losses->sum_s += lost_s;
    losses->most_s = fmax(losses->most_s, lost_s);
    model_free(model);
    recording_close(recording);
}

static void print_losses(const char *victim, int rounds, const struct losses *losses)
{
    printf("%d kills of the %s, %d of them while thinning: every trace opened, lacking %.2f s on average and %.2f s at "
           "most\n",
           rounds, victim, losses->thinning, losses->sum_s / rounds, losses->most_s);
}

static void run_round(bool is_of_jvm, bool is_thinning, uint64_t *seed, struct losses *losses)
{
    scratch_enter();
    const int write = (int)random_below(seed, THINNING_WRITES);
    struct process *collector = NULL;
    if (is_thinning)
        thinning_set_trap(write);
    if (!is_of_jvm) {
        collector = server_start(SERVER_SOCKET, "").process;
        thinning_stop_trapping();
    }
    struct process *jvm = puppet_start_busy(is_of_jvm ? "file=run.trace" : "collector=" SERVER_SOCKET);
    thinning_stop_trapping();
    const char *pattern = is_of_jvm ? "run.trace" : SERVER_TRACES;
    WAIT_UNTIL(trace_end_s(pattern) > 0);
    if (is_thinning)
        thinning_await_trap(jvm);
    else
        sleep_ms((unsigned)random_below(seed, LONGEST_RUN_MS));
    kill_and_measure(is_of_jvm ? jvm : collector, pattern, losses);
    process_kill(jvm, SIGKILL);
    scratch_leave();
}

int main(int argc, char **argv)
{
    const int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 10;
    struct losses of_collector = {0};
    struct losses of_jvm = {0};
    uint64_t seed = 1;
    for (int round = 0; round < rounds; round++) {
        run_round(false, round % 2, &seed, &of_collector);
        run_round(true, round % 2, &seed, &of_jvm);
    }
    print_losses("collector", rounds, &of_collector);
    print_losses("JVM", rounds, &of_jvm);
    return EXIT_SUCCESS;
}
