/* What a command of the oomen program costs, for benchmarks. */
#ifndef OOMEN_TESTS_SUPPORT_COST_H
#define OOMEN_TESTS_SUPPORT_COST_H

/* The least times and the most memory of three runs, as other work on the machine can only add time. */
struct cost {
    double elapsed_s;
    double cpu_s;
    double peak_mb;
};

/* The output is thrown away. */
struct cost oomen_cost(const char *arguments);

#endif
