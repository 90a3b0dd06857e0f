/* Several traces at once, for `oomen report`: which run went worst, and a line about each of the others. */
#ifndef OOMEN_COLLECTOR_REPORT_SURVEY_H
#define OOMEN_COLLECTOR_REPORT_SURVEY_H

#include "collector/recording.h"
#include "collector/report/printer.h"

#include <jansson.h>

enum { SURVEY_MAX_DEPTH = 2 }; /* as deep as a collector's directory goes */

/* How badly a run went: more is worse. */
typedef int survey_grader(struct recording *recording, const struct model *model);

struct survey;

/* NULL when out of memory. */
struct survey *survey_new(survey_grader *grader, struct moment moment, bool assumes_running);
void survey_free(struct survey *survey);

/* Adds a trace, or every trace in a directory and its subdirectories. False, after a line on stderr for each, if any
 * could not be read. What is no trace in a directory is passed over in silence. */
bool survey_add(struct survey *survey, const char *path);

struct survey_lead {
    const char *path;
    struct recording *recording; /* NULL if nothing could be read */
    const struct model *model;
    int grade;
    bool is_one_of_many; /* the user named several traces, or a directory */
};

/* The worst run, and of equally bad ones the latest. Borrowed. */
struct survey_lead survey_lead(struct survey *survey);

/* The runs but the lead, worst first. Printing says nothing if there are none. */
void survey_print_others(const struct survey *survey, const struct printer *printer);
json_t *survey_others_value(const struct survey *survey);

/* The JVMs that a run started, each with its verdict if its trace can be read from here. */
void survey_print_launched(const struct model *model, const struct printer *printer);
json_t *survey_launched_value(const struct model *model);

#endif
