#include "tests/support/sandbox.h"

#include <errno.h>
#include <seccomp.h>
#include <stdlib.h>

static void add_systemd_group(json_t *names, const char *group)
{
    char *lines = format("%s", process_must(format("systemd-analyze syscall-filter %s", group))->out);
    strsep(&lines, "\n");
    for (char *line; (line = strsep(&lines, "\n"));) {
        line += strspn(line, " ");
        if (*line == '@')
            add_systemd_group(names, line);
        else if (*line && *line != '#')
            json_array_append_new(names, json_string(line));
    }
}

static bool lists(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (strcmp(json_string_value(json_array_get(array, i)), text) == 0)
            return true;
    return false;
}

static bool applies_here(const json_t *rule)
{
    const char *architecture = seccomp_arch_native() == SCMP_ARCH_AARCH64 ? "arm64" : "amd64";
    const json_t *only_on = json_at(rule, "includes.arches");
    return !json_at(rule, "includes.caps") && (!only_on || lists(only_on, architecture));
}

/* In the form of Docker's profile. */
static json_t *read_rules(enum sandbox sandbox)
{
    if (sandbox == SANDBOX_SYSTEMD) {
        if (!has_program("systemd-analyze"))
            test_skip("systemd-analyze is not installed");
        json_t *names = json_array();
        add_systemd_group(names, "@system-service");
        return json_pack("[{s:o, s:s}]", "names", names, "action", "SCMP_ACT_ALLOW");
    }
    const char *path = getenv("OOMEN_DOCKER_PROFILE");
    const json_t *all = json_object_get(path ? json_load_file(path, 0, NULL) : NULL, "syscalls");
    if (!all)
        test_skip("OOMEN_DOCKER_PROFILE does not name Docker's seccomp profile");
    json_t *rules = json_array();
    for (size_t i = 0; i < json_array_size(all); i++)
        if (applies_here(json_array_get(all, i)))
            json_array_append(rules, json_array_get(all, i));
    return rules;
}

static const json_t *rules_of(enum sandbox sandbox)
{
    static const json_t *rules[SANDBOX_COUNT];
    return rules[sandbox] ? rules[sandbox] : (rules[sandbox] = read_rules(sandbox));
}

static bool is_permit(const json_t *rule)
{
    return strcmp(json_text_at(rule, "action"), "SCMP_ACT_ALLOW") == 0;
}

bool sandbox_allows(enum sandbox sandbox, const char *call)
{
    const json_t *rules = rules_of(sandbox);
    for (size_t i = 0; i < json_array_size(rules); i++)
        if (is_permit(json_array_get(rules, i)) && lists(json_at(json_array_get(rules, i), "names"), call))
            return true;
    return false;
}

/* Docker's rules have at most one condition. A name that this machine lacks is left out, as both sandboxes do. */
static void add_rule(scmp_filter_ctx filter, const json_t *rule)
{
    const uint32_t action = is_permit(rule) ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO((int)json_number_at(rule, "errnoRet"));
    const json_t *given = json_at(rule, "args.0");
    struct scmp_arg_cmp condition = {0};
    if (given)
        condition =
            (struct scmp_arg_cmp){(unsigned)json_number_at(given, "index"),
                                  strstr(json_text_at(given, "op"), "MASKED") ? SCMP_CMP_MASKED_EQ : SCMP_CMP_EQ,
                                  (scmp_datum_t)json_number_at(given, "value")};
    const json_t *names = json_at(rule, "names");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const int number = seccomp_syscall_resolve_name(json_string_value(json_array_get(names, i)));
        if (number >= 0)
            seccomp_rule_add_array(filter, action, number, given != NULL, &condition);
    }
}

static void load(scmp_filter_ctx filter)
{
    if (seccomp_load(filter) != 0)
        test_skip("this machine refuses seccomp filters");
    seccomp_release(filter);
}

void sandbox_enter(enum sandbox sandbox)
{
    const json_t *rules = rules_of(sandbox);
    scmp_filter_ctx filter = seccomp_init(sandbox == SANDBOX_SYSTEMD ? SCMP_ACT_KILL_PROCESS : SCMP_ACT_ERRNO(EPERM));
    for (size_t i = 0; i < json_array_size(rules); i++)
        add_rule(filter, json_array_get(rules, i));
    load(filter);
}

void sandbox_refuse(const char *call)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), seccomp_syscall_resolve_name(call), 0);
    load(filter);
}
