/* The text that the agent takes in: its options, and the JVM's names. */
#include "agent/probes/service_name.h"
#include "agent/shared/options.h"
#include "proto/names.h"
#include "proto/thread_names.h"
#include "tests/support/harness.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char *complaints = "";

static void collect(const char *line)
{
    complaints = format("%s%s\n", complaints, line);
}

static struct options options;

START_TEST(no_options_are_the_defaults)
{
    options_parse(_i ? " , ," : NULL, &options, collect);
    ck_assert_str_eq(complaints, "");
    ck_assert_uint_eq(options.maxsize_bytes, 64 << 20);
    ck_assert(options.samples && options.holders && options.internals && !*options.file && !options.interval_bytes);
}
END_TEST

START_TEST(case_spaces_and_line_ends_do_not_matter)
{
    options_parse("FILE= /données/a b=c.trace ,Limit=2G, interval = 512K,holders=OFF\r\n", &options, collect);
    ck_assert_str_eq(complaints, "");
    ck_assert_str_eq(options.file, "/données/a b=c.trace");
    ck_assert_uint_eq(options.limit_bytes, 2ULL << 30);
    ck_assert_uint_eq(options.interval_bytes, 512 << 10);
    ck_assert(!options.holders);
}
END_TEST

START_TEST(a_wrong_option_is_named_and_the_others_hold)
{
    const char *const wrong[][2] = {{"colour=red", "unknown option 'colour': the options are file,"},
                                    {"limit=12", "limit=12: it takes a size of at least 1m"},
                                    {"interval=sometimes", "it takes auto, off or a size"},
                                    {"holders", "holders=: it takes auto or off"},
                                    {"limit=99999999999999999999g", "wrong option limit="},
                                    {format("file=%05000d", 1), "it takes a path"},
                                    {"label=pod", "it takes KEY:VALUE"},
                                    {"label=a b:c", "it takes KEY:VALUE"},
                                    {format("label=a:%0256d", 1), "up to 255 bytes"},
                                    {"threadnames=true", "it takes pattern or full"}};
    options_parse(format("service=shop,%s,internals=off", wrong[_i][0]), &options, collect);
    ck_assert_int_eq(text_count(complaints, "\n"), 1);
    ASSERT_HAS(complaints, wrong[_i][1]);
    ck_assert_str_eq(options.service, "shop");
    ck_assert(!options.internals && options.holders && options.samples && !options.limit_bytes && !*options.file);
}
END_TEST

START_TEST(switches_take_the_usual_words)
{
    options_parse("holders=False,internals=no,interval=0,audit=TRUE,inspect=yes,ThreadNames=Full", &options, collect);
    ck_assert_str_eq(complaints, "");
    ck_assert(!options.holders && !options.internals && !options.samples);
    ck_assert(options.audit && options.inspect && options.full_thread_names);
}
END_TEST

START_TEST(labels_are_repeated_up_to_their_limit)
{
    options_parse("label=pod:old, label = zone : Zürich:2 ,label=pod=new", &options, collect);
    ck_assert_str_eq(complaints, "");
    ck_assert_uint_eq(options.label_count, 2);
    ck_assert_str_eq(options.labels[0].value, "new");
    ck_assert_str_eq(options.labels[1].key, "zone");
    ck_assert_str_eq(options.labels[1].value, "Zürich:2");
    options_parse("label=a:1,label=b:1,label=c:1,label=d:1,label=e:1,label=f:1,label=g:1,label=h:1,label=i:1", &options,
                  collect);
    ck_assert_uint_eq(options.label_count, LABELS_MAX);
    ASSERT_HAS(complaints, "wrong option label=i:1");
}
END_TEST

START_TEST(a_threads_name_keeps_its_pool_and_loses_its_data)
{
    static const char *const pairs[][2] = {
        {"main", "main"},
        {"", ""},
        {"pool-3-thread-12", "pool-N-thread-N"},
        {"Reference Handler", "Reference Handler"},
        {"ForkJoinPool.commonPool-worker-1", "ForkJoinPool.commonPool-worker-N"},
        {"NIOWorkerThread-4", "NIOWorkerThread-N"},
        {"Bücherei-7", "Bücherei-N"},
        {"qtp1234-56 - /cart?user=bob", "qtpN-N - *"},
        {"http-nio-8080-exec-7 GET /reset?token=secret", "http-nio-N-exec-N *"},
        {"Executor task launch worker for task 1.0 in stage 2.0 (TID 3)", "Executor task launch worker for task N.N *"},
        {"query SELECT lock FROM index", "query *"},
        {"tenant-acme-corp-worker-3", "tenant-*-worker-N"},
        {"session-9f8a7b6c", "session-*"},
        {"deadbeef-0a1b-4c2d", "*"},
        {"eyJhbGciOiJIUzI1NiJ9", "*"},
        {"alice.smith@example.org", "*"},
        {"mail-bob@example.org", "mail-*"},
        {"/orders/17", "*"},
        {"RMI TCP Connection(4)-10.0.0.7", "RMI TCP Connection(N)-N.N.N.N"},
        {"worker\n[oomen] forged", "worker*"},
    };
    struct name name;
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        name_add(name_clear(&name), pairs[i][0]);
        thread_name_screen(&name);
        ck_assert_str_eq(name.text, pairs[i][1]);
    }
    name_add(name_clear(&name), format("%0500d", 1));
    memset(name.text, 'z', name.length);
    thread_name_screen(&name);
    ck_assert_str_eq(name.text, "*");
}
END_TEST

/* Stands for the JVM's properties. */
static void read_from_environment(const char *key, struct name *value)
{
    name_add(value, getenv(key) ? getenv(key) : "");
}

#define TOMCAT                                                                                                         \
    "sun.java.command=org.apache.catalina.startup.Bootstrap "                                                          \
    "start|catalina.base=/srv/billing/|java.class.path=bootstrap.jar"
#define IN_POD "KUBERNETES_SERVICE_HOST=api|sun.java.command=/app.jar|HOSTNAME="

static const char *const SERVICES[][2] = {
    {"sun.java.command=com.shop.Cart --port 1", "com.shop.Cart"},
    {"sun.java.command=/my apps/cart.jar x|java.class.path=/my apps/cart.jar", "cart.jar"},
    {"sun.java.command=com.shop.Cart|OTEL_SERVICE_NAME= café\r\n", "café"},
    {"OTEL_SERVICE_NAME= |OTEL_RESOURCE_ATTRIBUTES=service.namespace=a, service.name = cart ,b=c", "cart"},
    {"sun.java.command=app.jar|spring.application.name=cart", "cart"},
    {"sun.java.command=org.springframework.boot.loader.launch.JarLauncher|java.class.path=.",
     "com.shop.CartApplication"},
    {TOMCAT, "billing"},
    {TOMCAT "|catalina.base=/tmp/tmp.x7Yq2/", "tomcat"},
    {TOMCAT "|catalina.base=/tmp/tmp.x7Yq2/billing", "billing"},
    {TOMCAT "|TMPDIR=/srv/", "tomcat"},
    {TOMCAT "|java.io.tmpdir=/srv/billing/temp", "billing"},
    {"sun.java.command=org.eclipse.jetty.start.Main|java.class.path=start.jar|jetty.base=.", "jetty"},
    {IN_POD "web-shop-7d9f8c6b54-x2k9p|java.class.path=/app.jar", "web-shop"},
    {IN_POD "web-shop-x2k9p|java.class.path=/app.jar", "web-shop"},
    {IN_POD "web-shop-12|java.class.path=/app.jar", "web-shop"},
    {IN_POD "web-store|java.class.path=/app.jar", "web-store"},
    {"sun.java.command=Main|java.class.path=classes", "Main"},
    {"java.class.path=classes", "java"},
};

START_TEST(a_service_gets_the_best_name_that_is_known)
{
    mkdir("META-INF", 0700);
    file_write_text("META-INF/MANIFEST.MF",
                    "Manifest-Version: 1.0\r\nStart-Class: com.shop.Cart\r\n Application\r\nA: b\r\n");
    clearenv();
    for (char *rest = format("%s", SERVICES[_i][0]), *setting; (setting = strsep(&rest, "|"));)
        putenv(setting);
    struct name service;
    service_name_find(read_from_environment, name_clear(&service));
    ck_assert_str_eq(service.text, SERVICES[_i][1]);
}
END_TEST

START_TEST(too_small_a_trace_gets_the_smallest)
{
    options_parse("maxsize=4k", &options, collect);
    ASSERT_HAS(complaints, "from 128k");
    ck_assert_uint_eq(options.maxsize_bytes, 128 << 10);
}
END_TEST

START_TEST(classes_read_as_in_java_source)
{
    static const char *const pairs[][2] = {
        {"java/util/HashMap$Node", "java.util.HashMap$Node"},
        {"[[Ljava/lang/String;", "java.lang.String[][]"},
        {"[B", "byte[]"},
        {"B", "B"},
        {"LA;", "A"},
        {"La/B$$Lambda.0x00007f12;", "a.B$$Lambda"},
        {"a/B$$Lambda$3+0x0800", "a.B$$Lambda$3"},
        {"a/B$$Lambda$3/1234", "a.B$$Lambda$3"},
        {"\xed\xa0\xbd\xed\xb3\xa6\xc3\xa9", "📦é"},
        {"a\xc0\x80\xed\xa0\xbd.\xff\xe2\x82", "a\uFFFD\uFFFD.\uFFFD\uFFFD"},
    };
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        struct name name;
        name_add_class(name_clear(&name), raw_text_of(pairs[i][0]));
        ck_assert_str_eq(name.text, pairs[i][1]);
    }
}
END_TEST

START_TEST(frames_have_lines_and_long_names_are_cut_at_a_character)
{
    struct name name;
    name_add_member(name_clear(&name), raw_text_of("a/B"), raw_text_of("<init>"), 1020);
    ck_assert_str_eq(name.text, "a.B.<init>:1020");
    name_fold_digits(&name);
    ck_assert_str_eq(name.text, "a.B.<init>:N");
    name_clear(&name);
    for (int i = 0; i < NAME_BYTES; i++)
        name_add(&name, "订");
    ck_assert_uint_eq(strlen(name.text), (NAME_BYTES - 1) / 3 * 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("agent text");
    TCase *all = test_case(suite, "options and names", NULL);
    tcase_add_loop_test(all, no_options_are_the_defaults, 0, 2);
    tcase_add_test(all, case_spaces_and_line_ends_do_not_matter);
    tcase_add_loop_test(all, a_wrong_option_is_named_and_the_others_hold, 0, 10);
    tcase_add_test(all, switches_take_the_usual_words);
    tcase_add_test(all, labels_are_repeated_up_to_their_limit);
    tcase_add_test(all, a_threads_name_keeps_its_pool_and_loses_its_data);
    tcase_add_loop_test(all, a_service_gets_the_best_name_that_is_known, 0, COUNT_OF(SERVICES));
    tcase_add_test(all, too_small_a_trace_gets_the_smallest);
    tcase_add_test(all, classes_read_as_in_java_source);
    tcase_add_test(all, frames_have_lines_and_long_names_are_cut_at_a_character);
    return suite;
}
