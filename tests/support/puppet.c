#include "tests/support/puppet.h"

#include "collector/recording.h"

struct jvm puppet(struct jvm jvm)
{
    jvm.main = "Puppet";
    jvm.flags = jvm.flags ? jvm.flags : "-Xmx64m -XX:+UseG1GC";
    return jvm;
}

struct process *puppet_start(struct jvm jvm)
{
    jvm = puppet(jvm);
    struct process *process = jvm_start(&jvm);
    process_wait_for(process, "ready\n");
    return process;
}

void puppet_do(struct process *process, const char *command)
{
    process_send(process, command);
    process_wait_for(process, format("done %s\n", command));
}

struct process *puppet_start_busy(const char *options)
{
    struct process *process = puppet_start((struct jvm){.options = format("%s,maxsize=128k,interval=16k", options),
                                                        .flags = "-Xmx64m -Xmn2m -XX:+UseSerialGC"});
    puppet_do(process, "churn");
    return process;
}

void puppet_spin(struct process *process)
{
    static int round;
    puppet_do(process, format("spin 50 (round %d)", round++));
}

struct recording *trace_open_matching(const char *pattern)
{
    enum trace_status status;
    const char *path = file_matching(pattern);
    return path ? recording_try(path, &status) : NULL;
}

double trace_end_s(const char *pattern)
{
    struct recording *recording = trace_open_matching(pattern);
    const double end_s = recording ? (double)recording_end_us(recording) / 1e6 : -1;
    recording_close(recording);
    return end_s;
}

void puppet_expect_leak(const char *trace)
{
    const json_t *report = oomen_json(format("report --json %s", trace));
    ck_assert_str_eq(json_text_at(report, "verdict.area"), "heap");
    ck_assert_str_eq(json_text_at(report, "verdict.suspects.0.class"), "byte[]");
    if (jdk_version() >= 11)
        ASSERT_HAS(json_text_at(report, "verdict.suspects.0.stack.0"), "Puppet.leak:");
}
