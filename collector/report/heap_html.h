/* The answer of `oomen inspect` as one page that makes no request. */
#ifndef OOMEN_COLLECTOR_REPORT_HEAP_HTML_H
#define OOMEN_COLLECTOR_REPORT_HEAP_HTML_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* The answer is from inspection_value. False if it could not be written. */
bool heap_html(FILE *out, json_t *answer, const char *source_name);

#endif
