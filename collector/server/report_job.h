/* Answers a request with the output of `oomen report`, run as a child process.
 *
 * A report on a full trace takes long enough to hold up every agent, and memory that the collector should not keep. */
#ifndef OOMEN_COLLECTOR_SERVER_REPORT_JOB_H
#define OOMEN_COLLECTOR_SERVER_REPORT_JOB_H

#include <event2/http.h>
#include <stdbool.h>

enum { REPORT_MAX_JOBS = 4, REPORT_MAX_BYTES = 64 * 1024 * 1024 };

struct report_order {
    const char *trace_path;
    const char *option;  /* of `oomen report`, or NULL */
    const char *type;    /* of the answer; it must outlive the job */
    bool may_be_running; /* nobody saw the JVM end */
};

/* Answers the request, now or later. */
void report_job_start(struct evhttp_request *request, const struct report_order *order);

#endif
