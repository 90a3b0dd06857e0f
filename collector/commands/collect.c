#include "collector/commands/commands.h"
#include "collector/server/listener.h"
#include "collector/server/metrics.h"
#include "collector/server/visitors.h"
#include "collector/server/web.h"
#include "proto/size.h"

#include <event2/event.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    DEFAULT_MAX_AGENTS = 4096,
    MOST_AGENTS = 100000,
    SPARE_DESCRIPTORS = 64,
};

struct settings {
    struct listener_config listen;
    struct listener_config http;
    const char *directory;
    const char *url;
    struct token token;
    uint64_t budget_bytes;
    uint64_t max_agents;
};

static int check_listener(const struct command *command, struct listener_config *config, bool has_token)
{
    const char *why = listener_resolve(config);
    if (why)
        return cli_misuse(command, "cannot listen on %s: %s", config->text, why);
    if (listener_is_exposed(config) && !has_token)
        return cli_misuse(command, "%s is not on loopback, so it needs a token: add --token-file", config->text);
    return EXIT_DONE;
}

static bool is_web_address(const char *text)
{
    struct evhttp_uri *uri = strlen(text) < METRICS_URL_BYTES ? evhttp_uri_parse(text) : NULL;
    if (!uri)
        return false;
    const char *scheme = evhttp_uri_get_scheme(uri);
    const bool is_sound = scheme && (strcasecmp(scheme, "http") == 0 || strcasecmp(scheme, "https") == 0) &&
                          evhttp_uri_get_host(uri) && !evhttp_uri_get_query(uri) && !evhttp_uri_get_fragment(uri);
    evhttp_uri_free(uri);
    return is_sound;
}

static int read_settings(const struct command *command, int argc, char **argv, struct settings *settings)
{
    const char *token_file = NULL;
    const char *budget = "10g";
    const char *max_agents = NULL;
    const struct cli_option options[] = {
        {"listen", 0, "ADDR", "where agents connect: unix:PATH or HOST:PORT", &settings->listen.text},
        {"dir", 0, "DIR", "where the traces go, one for each JVM run", &settings->directory},
        {"http", 0, "HOST:PORT", "serve /metrics, the list of JVMs and their reports", &settings->http.text},
        {"url", 0, "URL", "where people reach those pages, for the links in alerts", &settings->url},
        {"token-file", 0, "FILE", "a secret asked of agents and over HTTP; needed off loopback", &token_file},
        {"budget", 0, "SIZE", "delete ended runs past this, healthy ones first (default 10g)", &budget},
        {"max-agents", 0, "N", "refuse agents past this many (default 4096)", &max_agents},
        {"socket-group", 0, "GROUP", "let this group's JVMs use the Unix socket too", &settings->listen.group},
        {0},
    };
    cli_parse(command, argc, argv, options);
    if (!settings->listen.text || !settings->directory || !*settings->directory)
        return cli_misuse(command, "collect needs --listen ADDR and --dir DIR");
    if (!size_parse(budget, &settings->budget_bytes) || settings->budget_bytes < TRACE_MIN_BYTES)
        return cli_misuse(command, "--budget %s is not a size of at least 128k, such as 500m or 10g", budget);
    if (max_agents && !cli_parse_count(max_agents, MOST_AGENTS, &settings->max_agents))
        return cli_misuse(command, "--max-agents %s is not a number from 1 to %d", max_agents, MOST_AGENTS);
    if (settings->url && !is_web_address(settings->url))
        return cli_misuse(command, "--url %s is not an address such as https://oomen.example.com", settings->url);

    int status = check_listener(command, &settings->listen, token_file != NULL);
    if (status == EXIT_DONE && settings->http.text)
        status = check_listener(command, &settings->http, token_file != NULL);
    if (status == EXIT_DONE && settings->http.address.is_unix)
        return cli_misuse(command, "--http takes HOST:PORT, not a Unix socket");
    const char *why = status == EXIT_DONE && token_file ? token_read(token_file, &settings->token) : NULL;
    return why ? cli_fail("cannot read the token in %s: %s", token_file, why) : status;
}

static uint64_t raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return UINT64_MAX;
    return setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0 ? limit.rlim_max
                                                                                           : limit.rlim_cur;
}

/* Shares out the descriptors, so that no kind of client can take another's. An agent takes a socket and a file. */
static struct agents_limits fit_to_descriptors(const struct settings *settings)
{
    const uint64_t reserved = SPARE_DESCRIPTORS + (settings->http.text ? VISITORS_MAX_DESCRIPTORS : 0);
    const uint64_t left = MAX(raise_descriptor_limit(), reserved + 4) - reserved;
    const uint64_t ungreeted = MIN(left / 4, AGENT_MAX_UNGREETED);
    const uint64_t greeted = MIN((left - ungreeted) / 2, settings->max_agents);
    if (greeted < settings->max_agents)
        cli_note("the limit on open files leaves room for only %" PRIu64 " agents", greeted);
    return (struct agents_limits){greeted, ungreeted};
}

static void on_tick(evutil_socket_t fd, short events, void *store)
{
    (void)fd;
    (void)events;
    store_tend(store);
}

static void on_stop(evutil_socket_t signal_number, short events, void *base)
{
    (void)signal_number;
    (void)events;
    event_base_loopbreak(base);
}

static int loop(struct event_base *base, struct store *store, const char *announcement)
{
    struct event *events[] = {
        event_new(base, -1, EV_PERSIST, on_tick, store),
        evsignal_new(base, SIGTERM, on_stop, base),
        evsignal_new(base, SIGINT, on_stop, base),
    };
    enum { EVENT_COUNT = sizeof events / sizeof(struct event *) };
    bool is_ready = true;
    for (size_t i = 0; i < EVENT_COUNT; i++)
        is_ready &= events[i] && event_add(events[i], i == 0 ? &(struct timeval){.tv_sec = 1} : NULL) == 0;
    if (is_ready) {
        store_tend(store);
        cli_note("%s", announcement);
    }
    const int status = is_ready && event_base_dispatch(base) == 0 ? EXIT_DONE : cli_fail("the event loop failed");
    for (size_t i = 0; i < EVENT_COUNT; i++)
        if (events[i])
            event_free(events[i]);
    return status;
}

static int serve(struct event_base *base, struct store *store, const struct settings *settings)
{
    int status = EXIT_CANNOT;
    struct agents *agents = NULL;
    struct web *web = NULL;
    struct evconnlistener *for_agents = listener_open(base, &settings->listen);
    if (!for_agents)
        return status;
    struct evconnlistener *for_http = settings->http.text ? listener_open(base, &settings->http) : NULL;
    if (settings->http.text && !for_http)
        goto done;

    char announcement[3 * sizeof(struct listener_name)];
    snprintf(announcement, sizeof announcement, "%s%s%slistening for agents on %s", for_http ? "serving http://" : "",
             for_http ? listener_name(for_http, &settings->http).text : "", for_http ? "/ and " : "",
             listener_name(for_agents, &settings->listen).text);
    agents = agents_new(for_agents, store, &settings->token, fit_to_descriptors(settings));
    if (for_http)
        web = web_new(for_http, store, agents, &settings->token, settings->url);
    status = agents && (web || !for_http) ? loop(base, store, announcement) : cli_fail("out of memory");
done:
    web_free(web);
    agents_free(agents);
    evconnlistener_free(for_agents);
    if (settings->listen.address.is_unix)
        unlink(settings->listen.address.host);
    return status;
}

static int collect(const struct command *command, int argc, char **argv)
{
    struct settings settings = {.max_agents = DEFAULT_MAX_AGENTS};
    int status = read_settings(command, argc, argv, &settings);
    if (status != EXIT_DONE)
        return status;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct store *store = store_open(settings.directory, settings.budget_bytes);
    if (!store)
        return EXIT_CANNOT;
    struct event_base *base = event_base_new();
    status = base ? serve(base, store, &settings) : cli_fail("cannot start the event loop");
    if (base)
        event_base_free(base);
    store_close(store);
    return status;
}

const struct command COMMAND_COLLECT = {
    .name = "collect",
    .summary = "Receive traces from many JVMs, and serve their metrics and reports",
    .operands = "--listen ADDR --dir DIR",
    .details =
        "Start each JVM with -agentpath:liboomen.so=collector=ADDR, and with tokenfile=FILE if there is a token.\n",
    .example = "oomen collect --listen unix:/tmp/oomen.sock --dir traces --http 127.0.0.1:9464",
    .run = collect,
};
