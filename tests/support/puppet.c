#include "tests/support/puppet.h"

#include "collector/recording.h"

struct jvm puppet(struct jvm jvm)
{
    jvm.main = "Puppet";
    jvm.flags = jvm.flags ? jvm.flags : "-Xmx64m";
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

double trace_end_s(const char *pattern)
{
    enum trace_status status;
    const char *path = file_matching(pattern);
    struct recording *recording = path ? recording_try(path, &status) : NULL;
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
