#include "tests/support/workloads.h"

#include <stdlib.h>

#define JAR(name) "/usr/share/java/" name ".jar"

struct jvm workload(const char *main, const char *flags)
{
    return (struct jvm){
        .main = main,
        .sources = "workloads/*.java",
        .classpath = JAR("h2") ":" JAR("jackson-core") ":" JAR("jackson-databind") ":" JAR(
            "jackson-annotations") ":" JAR("tomcat10-embed-core") ":" JAR("tomcat10-annotations-api"),
        .flags = flags,
        .no_agent = true,
    };
}

double agent_cpu_s(const struct process *jvm)
{
    const char *command = "for task in $(grep -l ^oomen /proc/%d/task/*/comm); do cat \"${task%%comm}schedstat\"; done";
    double total_s = 0;
    char *lines = format("%s", process_must(format(command, (int)jvm->pid))->out);
    for (const char *line; (line = strsep(&lines, "\n"));)
        total_s += strtod(line, NULL) / 1e9;
    return total_s;
}

double status_mb(const struct process *jvm, const char *key)
{
    return strtod(process_must(format("sed -n 's/^%s://p' /proc/%d/status", key, (int)jvm->pid))->out, NULL) / 1024;
}
