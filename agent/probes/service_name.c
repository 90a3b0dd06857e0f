#include "agent/probes/service_name.h"

#include "agent/os/numbers.h"
#include "agent/os/system_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MANIFEST_BYTES = 4096 };

static const char SPACES[] = " \t\r\n";

/* Adds what comes before the first of the stops, without spaces round it. True if that is something. */
static bool take(struct name *service, const char *text, const char *stops)
{
    if (!text)
        return false;
    text += strspn(text, SPACES);
    size_t length = strcspn(text, stops);
    while (length > 0 && strchr(SPACES, text[length - 1]))
        length--;
    name_add_raw(service, (struct raw_text){text, length});
    return length > 0;
}

/* In a list of KEY=VALUE parted by commas. */
static const char *find_attribute(const char *list, const char *key)
{
    for (; list && *list; list += strcspn(list, ",")) {
        list += strspn(list, ", ");
        const char *rest = strncmp(list, key, strlen(key)) == 0 ? list + strlen(key) : "";
        if (rest[strspn(rest, " ")] == '=')
            return strchr(rest, '=') + 1;
    }
    return NULL;
}

static bool take_declared(property_reader *read_property, struct name *service)
{
    struct name otel;
    struct name spring;
    read_property("otel.service.name", name_clear(&otel));
    read_property("spring.application.name", name_clear(&spring));
    return take(service, otel.text, "") || take(service, getenv("OTEL_SERVICE_NAME"), "") ||
           take(service, find_attribute(getenv("OTEL_RESOURCE_ATTRIBUTES"), "service.name"), ",") ||
           take(service, spring.text, "") || take(service, getenv("SPRING_APPLICATION_NAME"), "");
}

static void take_last_part(struct raw_text path, struct name *name)
{
    while (path.length > 0 && path.bytes[path.length - 1] == '/')
        path.length--;
    const char *slash = memrchr(path.bytes, '/', path.length);
    const size_t start = slash ? (size_t)(slash + 1 - path.bytes) : 0;
    name_add_raw(name, (struct raw_text){path.bytes + start, path.length - start});
}

/* The command is the main class or the jar, then the program's arguments. A jar's path may have spaces, and is then
 * known by being the class path. */
static void find_main(const struct name *command, const struct name *class_path, struct name *program)
{
    const bool is_jar = class_path->length > strlen(".jar") &&
                        strncmp(command->text, class_path->text, class_path->length) == 0 &&
                        strchr(" ", command->text[class_path->length]);
    take_last_part((struct raw_text){command->text, is_jar ? class_path->length : strcspn(command->text, " ")},
                   program);
}

static bool is_launcher(const struct name *program)
{
    static const char *const ENDINGS[] = {"Bootstrap",        "Launcher",          "QuarkusEntryPoint",
                                          "quarkus-run.jar",  "jboss-modules.jar", "org.jboss.modules.Main",
                                          "jetty.start.Main", "XmlConfiguration",  "clojure.main",
                                          "org.jruby.Main"};
    static const char *const NAMES[] = {
        "",         "Main",      "App",           "app.jar",    "app.war",     "application.jar",
        "main.jar", "start.jar", "bootstrap.jar", "server.jar", "service.jar", "ROOT.war"};
    bool is_found = false;
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        is_found |= raw_text_ends_with(raw_text_of(program->text), ENDINGS[i]);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        is_found |= strcmp(program->text, NAMES[i]) == 0;
    return is_found;
}

/* A manifest breaks its lines at 72 bytes, and goes on after a space. */
static bool take_start_class(const struct name *class_path, struct name *service)
{
    static const char KEY[] = "\nStart-Class:";
    char path[2 * NAME_BYTES];
    char manifest[MANIFEST_BYTES];
    const int folder_length = (int)strcspn(class_path->text, ":");
    (void)snprintf(path, sizeof path, "%.*s%sMETA-INF/MANIFEST.MF", folder_length, class_path->text,
                   folder_length ? "/" : "");
    const char *line = system_file_read_path(path, manifest, sizeof manifest) ? strstr(manifest, KEY) : NULL;
    for (line = line ? line + strlen(KEY) : ""; *line == ' '; line += strspn(line, "\r\n")) {
        take(service, line, "\r\n");
        line += strcspn(line, "\r\n");
    }
    return service->length > 0;
}

/* Kubernetes ends a pod's name with a StatefulSet's number, or with one or two words of its own vowelless alphabet. */
static bool take_workload(struct name *service)
{
    static const char GENERATED[] = "bcdfghjklmnpqrstvwxz0123456789";
    enum { POD_WORD_LENGTH = 5, HASH_LEAST_LENGTH = 6 };
    const char *pod = getenv("KUBERNETES_SERVICE_HOST") ? getenv("HOSTNAME") : NULL;
    const char *last = pod ? strrchr(pod, '-') : NULL;
    if (!last)
        return take(service, pod, "");
    const size_t last_length = strlen(last + 1);
    const bool is_generated = last_length == POD_WORD_LENGTH && strspn(last + 1, GENERATED) == last_length;
    const char *end = is_generated || strspn(last + 1, "0123456789") == last_length ? last : last + 1 + last_length;
    const char *hash = is_generated ? memrchr(pod, '-', (size_t)(last - pod)) : NULL;
    if (hash && last - hash > HASH_LEAST_LENGTH && hash + 1 + strspn(hash + 1, GENERATED) == last)
        end = hash;
    name_add_raw(service, (struct raw_text){pod, (size_t)(end - pod)});
    return service->length > 0;
}

static bool is_directly_in(const char *path, const char *folder)
{
    size_t length = folder ? strlen(folder) : 0;
    while (length > 0 && folder[length - 1] == '/')
        length--;
    if (length == 0 || strncmp(path, folder, length) != 0 || path[length] != '/')
        return false;
    const char *name = path + length + strspn(path + length, "/");
    const char *rest = name + strcspn(name, "/");
    return rest[strspn(rest, "/")] == '\0';
}

/* Such a folder has another name in each run. */
static bool is_temporary(property_reader *read_property, const char *path)
{
    struct name java_folder;
    read_property("java.io.tmpdir", name_clear(&java_folder));
    return is_directly_in(path, "/tmp") || is_directly_in(path, "/var/tmp") || is_directly_in(path, getenv("TMPDIR")) ||
           is_directly_in(path, java_folder.text);
}

static bool take_server_home(property_reader *read_property, struct name *service)
{
    static const struct {
        const char *key, *product;
    } SERVERS[] = {{"catalina.base", "tomcat"}, {"jetty.base", "jetty"}, {"jboss.home.dir", "jboss"}};
    for (size_t i = 0; i < COUNT_OF(SERVERS) && service->length == 0; i++) {
        struct name home;
        read_property(SERVERS[i].key, name_clear(&home));
        if (strspn(home.text, "./") < home.length && !is_temporary(read_property, home.text))
            take_last_part(raw_text_of(home.text), service);
        else if (home.length > 0)
            name_add(service, SERVERS[i].product);
    }
    return service->length > 0;
}

void service_name_find(property_reader *read_property, struct name *service)
{
    if (take_declared(read_property, service))
        return;
    struct name command;
    struct name class_path;
    struct name program;
    read_property("sun.java.command", name_clear(&command));
    read_property("java.class.path", name_clear(&class_path));
    find_main(&command, &class_path, name_clear(&program));
    if (!is_launcher(&program) ||
        !(take_start_class(&class_path, service) || take_workload(service) || take_server_home(read_property, service)))
        name_add(service, program.length ? program.text : "java");
}
