/* Answers a request with the output of `oomen report`, run as a child process.
 *
 * A report on a full trace takes long enough to hold up every agent, and memory that the collector should not keep. */
#ifndef OOMEN_COLLECTOR_SERVER_REPORT_JOB_H
#define OOMEN_COLLECTOR_SERVER_REPORT_JOB_H

#include <event2/http.h>

enum { REPORT_MAX_JOBS = 4, REPORT_MAX_BYTES = 64 * 1024 * 1024 };

/* option is NULL for plain text. The request is answered later, with 503 if too many reports are being made. */
void report_job_start(struct evhttp_request *request, const char *trace_path, const char *option);

#endif
