#include "tests/support/workloads.h"

#include <stdlib.h>

static const char *const JARS[] = {"h2",
                                   "jackson-core",
                                   "jackson-databind",
                                   "jackson-annotations",
                                   "tomcat10-embed-core",
                                   "tomcat10-annotations-api",
                                   "zookeeper",
                                   "zookeeper-jute",
                                   "slf4j-api",
                                   "metrics-core",
                                   "snappy-java"};
static const char *const OPENED_TO_SPARK[] = {"java.lang", "java.lang.invoke", "java.nio",
                                              "java.util", "sun.nio.ch",       "sun.util.calendar"};

static struct jvm spark_workload(const char *flags)
{
    const char *jars = getenv("OOMEN_SPARK_JARS");
    if (!jars || jdk_version() < 17 || jdk_version() > 21)
        test_skip("Spark needs JDK 17 to 21, and the folder of its jars in OOMEN_SPARK_JARS");
    for (int i = 0; i < COUNT_OF(OPENED_TO_SPARK); i++)
        flags = format("--add-opens=java.base/%s=ALL-UNNAMED %s", OPENED_TO_SPARK[i], flags);
    return (struct jvm){.main = "SparkJobs",
                        .sources = "workloads/Rounds.java workloads/spark/*.java",

                        .classpath = format("%s/*", jars),
                        .flags = flags,
                        .prelude = "export SPARK_LOCAL_IP=127.0.0.1",
                        .no_agent = true};
}

struct jvm workload(const char *main, const char *flags)
{
    if (strcmp(main, "SparkJobs") == 0)
        return spark_workload(flags);
    const char *jars = "";
    for (int i = 0; i < COUNT_OF(JARS); i++)
        jars = format("%s%s/usr/share/java/%s.jar", jars, i > 0 ? ":" : "", JARS[i]);
    return (struct jvm){
        .main = main, .sources = "workloads/*.java", .classpath = jars, .flags = flags, .no_agent = true};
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
