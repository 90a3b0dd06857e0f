#include "tests/support/thinning.h"

#include <stdlib.h>

void thinning_set_trap(int write)
{
    setenv("LD_PRELOAD", NATIVE_DIR "/libhung_disk.so", 1);
    setenv("HANG_IN_THINNING", format("%d", write), 1);
}

void thinning_stop_trapping(void)
{
    unsetenv("LD_PRELOAD");
}

void thinning_await_trap(struct process *jvm)
{
    WAIT_UNTIL((puppet_spin(jvm), file_size("hanging") == 0));
}
