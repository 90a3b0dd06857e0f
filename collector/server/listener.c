#include "collector/server/listener.h"

#include "collector/cli.h"

#include <errno.h>
#include <event2/event.h>
#include <grp.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *listener_resolve(struct listener_config *config)
{
    const char *why = address_parse(config->text, &config->address);
    return why ? why : address_resolve(&config->address, true, &config->endpoints);
}

/* IPv4 where a name has both, as every client of "localhost" tries that. */
static size_t chosen_endpoint(const struct listener_config *config)
{
    for (size_t i = 0; i < config->endpoints.count; i++)
        if (config->endpoints.items[i].address.ss_family == AF_INET)
            return i;
    return 0;
}

bool listener_is_exposed(const struct listener_config *config)
{
    const struct sockaddr_storage *address = &config->endpoints.items[chosen_endpoint(config)].address;
    if (address->ss_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET;
    return address->ss_family == AF_INET6 && !IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

/* A collector that was killed leaves its socket behind. Anything else at the path stays. */
static void remove_dead_socket(const char *path, const struct sockaddr *address, socklen_t address_bytes)
{
    struct stat file;
    if (lstat(path, &file) != 0 || !S_ISSOCK(file.st_mode))
        return;
    const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return;
    if (connect(probe, address, address_bytes) != 0 && errno == ECONNREFUSED)
        unlink(path);
    close(probe);
}

static void resume_accepting(evutil_socket_t fd, short events, void *listener)
{
    (void)fd;
    (void)events;
    evconnlistener_enable(listener);
}

/* Out of descriptors, the listener would stay ready and the loop would spin. */
static void pause_accepting(struct evconnlistener *listener, void *context)
{
    (void)context;
    cli_note("cannot accept connections for a second: %s", strerror(errno));
    if (event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume_accepting, listener,
                        &(struct timeval){.tv_sec = 1}) == 0)
        evconnlistener_disable(listener);
}

static const char *share_with_group(const char *path, const char *name)
{
    const struct group *group = getgrnam(name);
    uint64_t id = group ? group->gr_gid : 0;
    if (!group && !cli_parse_count(name, UINT32_MAX - 1, &id))
        return "there is no such group";
    const bool is_done =
        chown(path, (uid_t)-1, (gid_t)id) == 0 && chmod(path, S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP) == 0;
    return is_done ? NULL : strerror(errno);
}

struct evconnlistener *listener_open(struct event_base *base, const struct listener_config *config)
{
    const size_t chosen = chosen_endpoint(config);
    const struct sockaddr *address = (const struct sockaddr *)&config->endpoints.items[chosen].address;
    const socklen_t address_bytes = config->endpoints.items[chosen].size_bytes;
    if (config->address.is_unix)
        remove_dead_socket(config->address.host, address, address_bytes);

    const mode_t usual_mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    struct evconnlistener *listener =
        evconnlistener_new_bind(base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
                                SOMAXCONN, address, (int)address_bytes);
    umask(usual_mask);
    if (!listener) {
        cli_fail("cannot listen on %s: %s", config->text, strerror(errno));
        return NULL;
    }
    const char *why =
        config->address.is_unix && config->group ? share_with_group(config->address.host, config->group) : NULL;
    if (why) {
        cli_fail("cannot give %s to the group %s: %s", config->text, config->group, why);
        evconnlistener_free(listener);
        return NULL;
    }
    evconnlistener_set_error_cb(listener, pause_accepting);
    return listener;
}

struct listener_name listener_name(struct evconnlistener *listener, const struct listener_config *config)
{
    struct listener_name name;
    struct sockaddr_storage address;
    socklen_t address_bytes = sizeof address;
    char port[NI_MAXSERV];
    if (config->address.is_unix ||
        getsockname(evconnlistener_get_fd(listener), (struct sockaddr *)&address, &address_bytes) != 0 ||
        getnameinfo((struct sockaddr *)&address, address_bytes, NULL, 0, port, sizeof port, NI_NUMERICSERV) != 0)
        snprintf(name.text, sizeof name.text, "%s", config->text);
    else
        snprintf(name.text, sizeof name.text, strchr(config->address.host, ':') ? "[%s]:%s" : "%s:%s",
                 config->address.host, port);
    return name;
}
