/* What all commands share: help, the manual's agreement with it, and one clear line for bad input. */
#include "tests/support/pretender.h"
#include "tests/support/process.h"

static const char *const COMMANDS[] = {"run",    "attach", "inspect", "collect", "report",
                                       "replay", "top",    "diff",    "export"};

static const char *complete(const char *words)
{
    return process_must(
               format(". '%s/packaging/oomen.bash'; COMP_WORDS=('%s' %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
                      "_oomen; echo \"${COMPREPLY[*]}\"",
                      SOURCE_DIR, OOMEN_PATH, words))
        ->out;
}

START_TEST(help_completion_and_the_manuals_agree)
{
    const char *name = COMMANDS[_i];
    ASSERT_HAS(oomen("--help")->out, format("\n  %s ", name));
    ASSERT_HAS(oomen(format("%s --help", name))->out, format("Example:\n  oomen %s", name));
    ck_assert_str_eq(oomen(format("help %s", name))->out, oomen(format("%s -h", name))->out);
    ASSERT_HAS(complete("''"), name);

    const char *man = process_must(format("tr -d '\\\\' <'%s/packaging/oomen.1' | sed -n '/^.SS oomen %s /,/^.S[SH]/p'",
                                          SOURCE_DIR, name))
                          ->out;
    const char *page = file_read(SOURCE_DIR "/docs/commands.md", NULL);
    ASSERT_HAS(man, name);
    char *options = format("%s", complete(format("%s --", name)));
    for (const char *option; strcmp(option = strsep(&options, " "), "--help\n") != 0;) {
        ASSERT_HAS(man, option);
        ASSERT_HAS(page, option);
    }
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *words;
} MISTAKES[] = {
    {"frobnicate", 2, "unknown command frobnicate"},
    {"replay", 2, "needs TRACE"},
    {"replay a b", 2, "unexpected argument b"},
    {"replay a --colour", 2, "unknown option --colour"},
    {"replay a -x", 2, "unknown option -x"},
    {"replay a --at", 2, "--at needs a value"},
    {"replay a --at noon", 2, "is not a time"},
    {"replay a --speed 0", 2, "--speed 0"},
    {"run", 2, "needs java"},
    {"attach twelve", 2, "not a process id"},
    {"inspect 0", 2, "not a process id"},
    {"collect --dir d", 2, "needs --listen"},
    {"collect --dir d --listen 7464", 2, "expected unix:PATH or HOST:PORT"},
    {"collect --dir d --listen unix:s --http unix:h", 2, "--http takes HOST:PORT"},
    {"collect --dir d --listen unix:s --budget lots", 2, "--budget lots"},
    {"collect --dir d --listen unix:s --token-file empty", 1, "the file is empty"},
    {"collect --dir d --listen unix:s --token-file large", 1, "longer than 1,024 bytes"},
    {"collect --dir d --listen unix:s --token-file lines", 1, "more than one line"},
    {"collect --dir d --listen unix:s --token-file wide", 1, "UTF-16"},
    {"collect --dir empty --listen unix:s", 1, "Not a directory"},
    {"collect --dir d --listen unix:empty", 1, "Address already in use"},
    {"collect --dir d --listen unix:s --socket-group no-such-group", 1, "no such group"},
    {"top $$", 1, "is not writing a trace"},
    {"top 2000000000", 1, "No such process"},
    {"top https://127.0.0.1", 1, "only http://"},
    {"replay $'a\\e[2J\\nb'", 1, "cannot read a?[2J?b"},
};

static void expect_one_line(const char *arguments, int status, const char *words)
{
    const struct process *process = oomen(arguments);
    ASSERT_HAS(process->err, words);
    ck_assert_int_eq(text_count(process->err, "\n"), 1);
    ck_assert_int_eq(process->status, status);
    ck_assert_str_eq(process->out, "");
}

START_TEST(a_mistake_gets_one_clear_line)
{
    file_write_text("empty", "");
    file_write_text("lines", "# the token\nsecret\n");
    file_write("wide", "\xff\xfes\0t\0", 6);
    file_write_text("large", format("x%1500s", "x"));
    expect_one_line(MISTAKES[_i].arguments, MISTAKES[_i].status, MISTAKES[_i].words);
}
END_TEST

START_TEST(what_is_no_trace_gets_one_clear_line)
{
    static const char *const READERS[] = {"report", "replay", "top", "diff --from 0", "export --format pprof"};
    pretender_write("good", (struct pretender_plan){0}, 3);
    process_must("touch empty; mkfifo pipe; seq 9999 >foreign; head -c 20 good >stub; head -c 50 good >header; "
                 "{ head -c 8 good; printf '\\2'; tail -c +10 good; } >newer; head -c -3 good >torn; "
                 "mkdir folder; gzip -k foreign; gzip <good | head -c 12 >stub.gz");
    const char *const cases[][2] = {{"missing", "No such file"},
                                    {"empty", "is empty"},
                                    {"folder", "is a directory"},
                                    {"pipe", "is empty"},
                                    {"/dev/zero", "neither a file nor a pipe"},
                                    {"foreign.gz", "not an oomen trace"},
                                    {"stub.gz", "is a gzip file that is cut short"},
                                    {"- <foreign", "standard input is not an oomen trace"},
                                    {"- < <(yes 2>&-)", "standard input is not an oomen trace"},
                                    {"foreign", "not an oomen trace"},
                                    {"stub", "cut short"},
                                    {"header", "cut short"},
                                    {"newer", "newer trace format"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_one_line(format("%s %s", READERS[_i], cases[i][0]), 1, cases[i][1]);
    const struct process *torn = oomen(format("%s torn", READERS[_i]));
    ck_assert_int_eq(torn->status, 0);
    if (strcmp(READERS[_i], "top") != 0)
        ASSERT_HAS(format("%s%s", torn->err, torn->out), "The trace is torn");
}
END_TEST

START_TEST(the_agent_is_copied_to_a_new_file_that_all_can_read)
{
    process_must("mkdir to && echo old >to/liboomen.so && ln to/liboomen.so mapped && echo new >agent");
    process_must("umask 077; OOMEN_AGENT=agent '" OOMEN_PATH "' copy-agent to");
    ck_assert_str_eq(process_must("cat mapped to/*; stat -c %a to/*; ls -A to")->out, "old\nnew\n755\nliboomen.so\n");
    ASSERT_HAS(process_run("OOMEN_AGENT=agent '" OOMEN_PATH "' copy-agent missing")->err,
               "cannot copy the agent to missing: No such");
}
END_TEST

START_TEST(output_that_cannot_be_written_is_a_failure)
{
    pretender_write("good", (struct pretender_plan){0}, 3);
    expect_one_line("top good >/dev/full", 1, "No space left");
    expect_one_line("replay good --json >/dev/full", 1, "No space left");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cli");
    TCase *tests = test_case(suite, "cli", NULL);
    tcase_add_loop_test(tests, help_completion_and_the_manuals_agree, 0, COUNT_OF(COMMANDS));
    tcase_add_loop_test(tests, a_mistake_gets_one_clear_line, 0, COUNT_OF(MISTAKES));
    tcase_add_loop_test(tests, what_is_no_trace_gets_one_clear_line, 0, 5);
    tcase_add_test(tests, the_agent_is_copied_to_a_new_file_that_all_can_read);
    tcase_add_test(tests, output_that_cannot_be_written_is_a_failure);
    return suite;
}
