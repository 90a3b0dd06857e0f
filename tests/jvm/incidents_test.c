/* Runs the programs in tests/incidents under the agent, several at a time, and marks each report against its key. */
#include "tests/support/jvm.h"

#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BATCH = 7, MOST_HOLDER_STEPS = 25, LONG_PATIENCE_S = 900, MEGABYTE = 1024 * 1024 };

struct incident {
    const char *name;
    json_t *key;
    struct jvm jvm;
    struct process *process;
    bool was_killed;
};

static char *joined(const json_t *strings, const char *separator)
{
    char *text = "";
    for (size_t i = 0; i < json_array_size(strings); i++) {
        text = format("%s%s%s", text, i > 0 ? separator : "", json_string_value(json_array_get(strings, i)));
    }
    return text;
}

static json_int_t number(const struct incident *incident, const char *field)
{
    return json_integer_value(json_object_get(incident->key, field));
}

/* False, saying why, when this machine cannot run it. */
static bool prepare(struct incident *incident, const char *name, const char *options)
{
    *incident =
        (struct incident){name, json_load_file(format(SOURCE_DIR "/tests/incidents/%s/case.json", name), 0, NULL)};
    const json_t *jars = json_object_get(incident->key, "classpath");
    bool has_jars = true;
    for (size_t i = 0; i < json_array_size(jars); i++) {
        has_jars &= access(json_string_value(json_array_get(jars, i)), R_OK) == 0;
    }
    if (!has_jars || jdk_version() < number(incident, "min_jdk")) {
        printf("skipped %s: it needs JDK %d or later%s%s\n", name, (int)number(incident, "min_jdk"),
               has_jars ? "" : ", and ", has_jars ? "" : joined(json_object_get(incident->key, "apt"), " "));
        return false;
    }
    const json_int_t limit_mb = number(incident, "rss_limit_mb");
    const json_int_t address_space_kb = number(incident, "ulimit_v_kb");
    incident->jvm = (struct jvm){
        .main = json_text_at(incident->key, "main"),
        .sources = format("incidents/%s/*.java", name),
        .classpath = json_array_size(jars) > 0 ? joined(jars, ":") : NULL,
        .flags = joined(json_object_get(incident->key, "jvm_flags"), " "),
        .options = format("file=%s.trace%s%s", name, limit_mb ? format(",limit=%dm", (int)limit_mb) : "", options),
        .prelude = address_space_kb ? format("ulimit -v %ld", (long)address_space_kb) : NULL,
    };
    jvm_compile(&incident->jvm);
    return true;
}

/* Kills it at its resident limit, as a container runtime would. True while it runs. */
static bool supervise(struct incident *incident)
{
    if (process_has_ended(incident->process)) {
        return false;
    }
    const json_int_t limit_mb = number(incident, "rss_limit_mb");
    const char *resident =
        limit_mb ? strchr(file_read(format("/proc/%d/statm", incident->process->pid), NULL), ' ') : NULL;
    if (resident && strtoll(resident, NULL, 10) * sysconf(_SC_PAGESIZE) > limit_mb * MEGABYTE) {
        incident->was_killed = true;
        process_kill(incident->process, SIGKILL);
    }
    return true;
}

/* True where the name is the wanted one but for a package, an outer class, a root's label, a line or a serial number.
 */
static bool names(const json_t *name, const json_t *wanted)
{
    const char *text = json_is_string(name) ? json_string_value(name) : "";
    const char *part = json_string_value(wanted);
    for (const char *at = text; (at = strstr(at, part)); at++) {
        const char *rest = at + strlen(part);
        if ((at == text || strchr(".$ ", at[-1])) && rest[strspn(rest, ":_$0123456789")] == '\0') {
            return true;
        }
    }
    return false;
}

/* Each side is one name or a list of them. A key of null asks nothing. */
static bool any_names(const json_t *found, const json_t *wanted)
{
    bool is_named = !wanted || json_is_null(wanted);
    for (size_t i = 0; i < (json_is_array(found) ? json_array_size(found) : 1); i++) {
        for (size_t j = 0; !is_named && j < (json_is_array(wanted) ? json_array_size(wanted) : 1); j++) {
            is_named = names(json_is_array(found) ? json_array_get(found, i) : found,
                             json_is_array(wanted) ? json_array_get(wanted, j) : wanted);
        }
    }
    return is_named;
}

static bool misleads_about_memory(const struct incident *incident, const json_t *report)
{
    const char *pattern = json_string_value(json_at(incident->key, "expect.pattern"));
    const char *advice = json_string_value(json_at(report, "verdict.more_memory"));
    return pattern && advice &&
           ((strcmp(pattern, "leak") == 0 && strcmp(advice, "helps") == 0) ||
            (strcmp(pattern, "overload") == 0 && strcmp(advice, "buys_time") == 0));
}

static const char *wrong_answer(const struct incident *incident, const json_t *report)
{
    static const char *const columns[][2] = {
        {"area", "verdict.area"},
        {"pattern", "verdict.pattern"},
        {"class", "verdict.suspects.0.class"},
        {"holder", "verdict.suspects.0.holder"},
        {"owner", "verdict.suspects.0.owner.field"},
        {"site", "verdict.suspects.0.stack"},
    };
    const bool lacks_sites = jdk_version() == 8 && strcmp(json_text_at(report, "verdict.area"), "heap") == 0;
    for (int i = 0; i < COUNT_OF(columns) - lacks_sites; i++) {
        if (!any_names(json_at(report, columns[i][1]), json_at(incident->key, format("expect.%s", columns[i][0])))) {
            return columns[i][0];
        }
    }
    if (misleads_about_memory(incident, report)) {
        return "advice about more memory";
    }
    const char *words = json_string_value(json_at(incident->key, "expect.says"));
    const char *wrong_words = json_string_value(json_at(incident->key, "expect.never_says"));
    const char *verdict =
        format("%s %s %s", json_text_at(report, "verdict.summary"), json_text_at(report, "verdict.advice"),
               joined(json_at(report, "verdict.evidence"), " "));
    if ((words && !strcasestr(verdict, words)) || (wrong_words && strcasestr(verdict, wrong_words))) {
        return "words";
    }
    return json_array_size(json_at(report, "verdict.suspects.0.holder")) > MOST_HOLDER_STEPS ? "length of holder"
                                                                                             : NULL;
}

static bool ended_as_usual(const struct incident *incident)
{
    const struct process *process = incident->process;
    const char *ending = json_text_at(incident->key, "ends_with");
    if (strcmp(ending, "killed") == 0) {
        return incident->was_killed;
    }
    /* Some JDKs, with or without the agent, may have no room left to print the error or to run what follows it. */
    if (strstr(process->err, "OutOfMemoryError thrown from the UncaughtExceptionHandler")) {
        return strcmp(ending, "exit 0") != 0;
    }
    if (strncmp(ending, "exit ", strlen("exit ")) == 0) {
        return process->status == strtol(ending + strlen("exit "), NULL, 10);
    }
    return strcasestr(process->err, ending) || strcasestr(process->out, ending);
}

/* A starved machine can hold back the walk that one warning waits for. So every leak must have raised some alert, and
 * all of a batch but one a warning. */
static const char *wrong_log(const struct incident *incident, const json_t *report, int *unwarned)
{
    const char *log = incident->process->err;
    const char *pattern = json_string_value(json_at(incident->key, "expect.pattern"));
    const char *warning = strstr(log, "[oomen] warning:");
    const char *verdict = strstr(log, "[oomen] verdict:");
    if (pattern && strcmp(pattern, "healthy") == 0) {
        const int warnings = text_count(log, "[oomen] warning:");
        const bool is_excused = warnings <= json_integer_value(json_at(incident->key, "expect.may_warn")) &&
                                warnings <= text_count(log, "[oomen] cleared:");
        return !is_excused || verdict ? "alarm" : NULL;
    }
    if (pattern && strcmp(pattern, "leak") == 0 && (!warning || (verdict && verdict < warning)) &&
        (++*unwarned > 1 || !json_at(report, "alerts.0"))) {
        return "silence before the failure";
    }
    const bool agrees = strstr(log, format("[oomen] verdict: %s\n", json_text_at(report, "verdict.summary")));
    /* Thrashing gets the log's one verdict, and the error that may follow it leads the report. */
    const char *owner = json_string_value(json_at(report, "verdict.suspects.0.owner.field"));
    const bool agrees_early = verdict && strstr(verdict, "the collector is thrashing:") &&
                              (!owner || strstr(verdict, strrchr(owner, '.') ? strrchr(owner, '.') : owner));
    return agrees || agrees_early || incident->was_killed ? NULL : "verdict in the log";
}

static void run_together(const char *const *batch, int count, const char *options)
{
    struct incident incidents[BATCH];
    int ready = 0;
    for (int i = 0; i < count; i++) {
        ready += prepare(&incidents[ready], batch[i], options);
    }
    for (int i = 0; i < ready; i++) {
        incidents[i].process = jvm_start(&incidents[i].jvm);
    }
    for (bool is_running = true; is_running; sleep_ms(20)) {
        is_running = false;
        for (int i = 0; i < ready; i++) {
            is_running |= supervise(&incidents[i]);
        }
    }
    char *faults = "";
    int unwarned = 0;
    for (int i = 0; i < ready; i++) {
        const json_t *report = oomen_json(format("report --json %s.trace", incidents[i].name));
        const char *wrong = ended_as_usual(&incidents[i]) ? wrong_answer(&incidents[i], report) : "ending";
        wrong = wrong ? wrong : wrong_log(&incidents[i], report, &unwarned);
        if (wrong) {
            faults = format("%s%s: wrong %s. Its log:\n%.900s\n", faults, incidents[i].name, wrong,
                            incidents[i].process->err);
        }
    }
    ck_assert_int_eq(files_matching("hs_err_pid*"), 0);
    if (*faults) {
        test_fail("%s", faults);
    }
}

/* The names of the short incidents, or of the long ones. */
static int list_incidents(bool are_long, const char ***list)
{
    glob_t found;
    int count = 0;
    if (glob(SOURCE_DIR "/tests/incidents/*/case.json", 0, NULL, &found) != 0) {
        test_fail("there are no incidents");
    }
    *list = calloc(found.gl_pathc, sizeof **list);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        json_t *key = json_load_file(found.gl_pathv[i], 0, NULL);
        if (json_is_true(json_object_get(key, "long")) == are_long) {
            (*list)[count++] = format("%s", basename(dirname(found.gl_pathv[i])));
        }
        json_decref(key);
    }
    globfree(&found);
    return count;
}

static const char **short_names;
static const char **long_names;
static int short_count;

static int batch_count(void)
{
    return (short_count + BATCH - 1) / BATCH;
}

START_TEST(each_gets_its_verdict)
{
    const char *batch[BATCH];
    int count = 0;
    for (int i = _i; i < short_count; i += batch_count()) {
        batch[count++] = short_names[i];
    }
    run_together(batch, count, "");
}
END_TEST

START_TEST(each_long_one_gets_its_verdict)
{
    if (!test_rounds(false, true)) {
        test_skip("%s takes minutes or gigabytes: set OOMEN_TEST_LONG=1", long_names[_i]);
    }
    run_together(&long_names[_i], 1, "");
}
END_TEST

/* With the smallest trace, the model passes through many checkpoints that are cut to fit. */
START_TEST(one_of_each_kind_survives_the_smallest_trace)
{
    static const char *const kinds[] = {"late-onset-behind-big-cache",
                                        "classloader-pinned-by-registry",
                                        "direct-buffers-retained",
                                        "deflater-never-ended",
                                        "bad-length-field",
                                        "healthy-lru-warm-up"};
    run_together(kinds, COUNT_OF(kinds), ",maxsize=128k");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("incidents");
    short_count = list_incidents(false, &short_names);
    tcase_add_loop_test(test_case(suite, "all", NULL), each_gets_its_verdict, 0, batch_count());
    tcase_add_test(test_case(suite, "kinds", "quick"), one_of_each_kind_survives_the_smallest_trace);
    TCase *slow = test_case(suite, "long", NULL);
    const int long_count = list_incidents(true, &long_names);
    tcase_set_timeout(slow, LONG_PATIENCE_S);
    tcase_add_loop_test(slow, each_long_one_gets_its_verdict, 0, long_count);
    return suite;
}
