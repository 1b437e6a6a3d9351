/* The command has no network of its own, so there is one listener: the channel itself. */
#include "proxy/entrance.h"

#include "proxy/listeners.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    EXHAUSTED_PAUSE_US = 10 * 1000
};

struct listener {
    struct event *event;
};

const int mailbox_type = SOCK_DGRAM;

static void on_client(int listener, short events, void *server)
{
    (void)events;
    int client = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (client >= 0)
        connection_open(server, client, MANNER_REQUESTS, &(struct endpoint){0});
    else if (errno == EMFILE || errno == ENFILE)
        usleep(EXHAUSTED_PAUSE_US);
}

bool entrance_await(const struct server *server)
{
    (void)server;
    return true;
}

/* Any process of the host can connect, so there is no serving without a login. */
bool entrance_open(struct server *server)
{
    struct listener *listener = server->setup.login ? malloc(sizeof *listener) : NULL;
    if (!listener)
        return false;
    server->listeners.lh_first = listener;
    listener->event =
        event_new(server->base, server->setup.channel, EV_READ | EV_PERSIST, on_client, server);
    return listener->event && event_add(listener->event, NULL) == 0;
}

int entrance_widen(struct server *server, const struct reach *wider, struct error *error)
{
    (void)server, (void)wider, (void)error;
    return 0;
}

void entrance_close(struct server *server)
{
    (void)server;
}

void listeners_close(struct server *server)
{
    struct listener *listener = LIST_FIRST(&server->listeners);
    if (listener && listener->event)
        event_free(listener->event);
    free(listener);
    LIST_INIT(&server->listeners);
}

int supply_make_socket(int channel, int family, int type, int protocol)
{
    (void)channel, (void)family, (void)type, (void)protocol;
    errno = ENOTSUP;
    return -1;
}
