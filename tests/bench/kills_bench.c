/* Kills real JVMs and their collectors at random moments, and measures how much time the traces then lack.
 * Usage: ./build.sh bench kills [ROUNDS]. Each round is two kills: the collector's, and then the JVM's. */
#include "collector/recording.h"
#include "tests/support/puppet.h"
#include "tests/support/server.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

struct losses {
    int thinned;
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
    losses->thinned += recording_health(recording)->thinned > 0;
    losses->sum_s += lost_s;
    losses->most_s = fmax(losses->most_s, lost_s);
    model_free(model);
    recording_close(recording);
}

static void print_losses(const char *victim, int rounds, const struct losses *losses)
{
    printf("%d kills of the %s, %d after thinning began: every trace opened, lacking %.2f s on average and %.2f s at "
           "most\n",
           rounds, victim, losses->thinned, losses->sum_s / rounds, losses->most_s);
}

int main(int argc, char **argv)
{
    const int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 10;
    struct losses of_collector = {0};
    struct losses of_jvm = {0};
    uint64_t seed = 1;
    for (int round = 0; round < rounds; round++) {
        scratch_enter();
        const struct server server = server_start(SERVER_SOCKET, "");
        struct process *jvm = puppet_start_busy("file=run.trace,collector=" SERVER_SOCKET);
        WAIT_UNTIL(round % 2 ? trace_is_thinned(SERVER_TRACES) : trace_end_s(SERVER_TRACES) > 0);
        sleep_ms((unsigned)random_below(&seed, 3000));
        kill_and_measure(server.process, SERVER_TRACES, &of_collector);
        sleep_ms((unsigned)random_below(&seed, 1000));
        kill_and_measure(jvm, "run.trace", &of_jvm);
        scratch_leave();
    }
    print_losses("collector", rounds, &of_collector);
    print_losses("JVM", rounds, &of_jvm);
    return EXIT_SUCCESS;
}
