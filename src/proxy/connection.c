#include "proxy/connection.h"

#include "proxy/dial.h"
#include "proxy/refuse.h"
#include "proxy/requests.h"
#include "proxy/supply.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    ROUNDS = 32, /* before the others get a turn */
    STOPPING_PATIENCE_S = 1,
    FEW_CONNECTIONS = 16,
};

static void close_connection(struct connection *connection)
{
    struct server *server = connection->server;
    LIST_REMOVE(connection, link);
    stream_free(&connection->client);
    stream_free(&connection->origin);
    if (connection->timer)
        event_free(connection->timer);
    if (connection->alarm)
        event_free(connection->alarm);
    free(connection);
    if (--server->connection_count == 0 && server->stopping)
        event_base_loopbreak(server->base);
}

static void set_limit(struct connection *connection, int seconds)
{
    connection->expired = false;
    if (connection->server->stopping)
        seconds = STOPPING_PATIENCE_S;
    if (seconds)
        evtimer_add(connection->timer, &(struct timeval){.tv_sec = seconds});
    else
        evtimer_del(connection->timer);
}

enum progress connection_go(struct connection *connection, connection_step *step, int seconds)
{
    connection->step = step;
    set_limit(connection, seconds);
    return PROGRESS_MADE;
}

/* Large pipes are faster, but all of a user's pipes share one allowance. */
enum progress connection_pass(struct connection *connection, struct stream *from, uint64_t *limit)
{
    struct server *server = connection->server;
    server->spare.is_to_be_large = server->connection_count <= FEW_CONNECTIONS;
    return stream_relay(from,
                        from == &connection->client ? &connection->origin : &connection->client,
                        limit, &server->spare);
}

static enum progress await_last_answer(struct connection *connection)
{
    if (connection->origin.fd >= 0 && stream_shut(&connection->origin) == PROGRESS_MADE)
        return PROGRESS_MADE;
    bool done = !connection->answered && stream_is_flushed(&connection->client) &&
                stream_is_flushed(&connection->origin);
    return done ? PROGRESS_ENDED : PROGRESS_NONE;
}

enum progress connection_relay(struct connection *connection)
{
    enum progress progress =
        connection_pass(connection, &connection->client, &(uint64_t){UINT64_MAX});
    return progress == PROGRESS_ENDED ? connection_go(connection, await_last_answer, 0) : progress;
}

enum progress connection_read_more(struct connection *connection)
{
    size_t length = evbuffer_get_length(connection->client.input);
    if (length >= HEAD_LIMIT)
        return refuse(connection, REFUSAL_TOO_LARGE);
    if (connection->expired)
        return refuse(connection, REFUSAL_TOO_SLOW);
    enum progress progress = stream_read(&connection->client);
    if (progress == PROGRESS_ENDED)
        return length ? refuse(connection, REFUSAL_MALFORMED)
                      : connection_go(connection, await_last_answer, 0);
    if (progress == PROGRESS_NONE && length && !evtimer_pending(connection->timer, NULL))
        set_limit(connection, HEAD_PATIENCE_S);
    return progress;
}

/* Closing with input unread would reset the connection, and could lose the reply. */
enum progress connection_linger(struct connection *connection)
{
    if (connection->expired)
        return PROGRESS_ENDED;
    if (connection->answered || !stream_is_flushed(&connection->client))
        return PROGRESS_NONE;
    stream_shut(&connection->client);
    evbuffer_drain(connection->client.input, SIZE_MAX);
    return stream_read(&connection->client);
}

static enum progress pass_answers(struct connection *connection)
{
    if (!connection->answered)
        return PROGRESS_NONE;
    enum progress progress =
        connection_pass(connection, &connection->origin, &(uint64_t){UINT64_MAX});
    if (progress != PROGRESS_ENDED)
        return progress;
    connection->answered = false;
    if (!connection->retiring)
        stream_shut(&connection->client);
    return PROGRESS_MADE;
}

/* An origin that stops reading may have said why. */
static enum progress flush_origin(struct connection *connection)
{
    enum progress progress = stream_flush(&connection->origin, &connection->server->spare);
    if (progress != PROGRESS_BROKEN || !connection->answered)
        return progress;
    conduit_close(&connection->origin.conduit);
    evbuffer_drain(connection->origin.output, SIZE_MAX);
    connection->retiring = false;
    return connection_go(connection, connection_linger, DIAL_PATIENCE_S);
}

static enum progress flush_client(struct connection *connection)
{
    return stream_flush(&connection->client, &connection->server->spare);
}

static enum progress take_step(struct connection *connection)
{
    const struct stream *outer =
        connection->manner == MANNER_PUBLISHED ? &connection->client : &connection->origin;
    if (connection->server->stopping && (outer->shut || connection->expired))
        return PROGRESS_ENDED;
    return connection->step(connection);
}

static void advance(struct connection *connection)
{
    connection_step *const works[] = {take_step, flush_origin, pass_answers, flush_client};
    for (int round = 0; round < ROUNDS; round++) {
        bool moved = false;
        ARRAY_EACH (work, works) {
            enum progress progress = (*work)(connection);
            if (progress == PROGRESS_BROKEN) {
                stream_abort(&connection->client);
                stream_abort(&connection->origin);
            }
            if (progress >= PROGRESS_ENDED) {
                close_connection(connection);
                return;
            }
            moved |= progress == PROGRESS_MADE;
        }
        if (!moved)
            return;
        if (connection->server->stopping)
            set_limit(connection, 0);
    }
    connection_wake(connection);
}

static void on_event(int fd, short events, void *argument)
{
    struct connection *connection = argument;
    stream_note(&connection->client, fd, events);
    stream_note(&connection->origin, fd, events);
    advance(connection);
}

static void on_timer(int fd, short events, void *argument)
{
    ((struct connection *)argument)->expired = true;
    on_event(fd, events, argument);
}

void connection_wake(struct connection *connection)
{
    evtimer_add(connection->alarm, &(struct timeval){0});
}

int connection_socket(const struct server *server, int family, bool inside)
{
    return inside ? supply_make_socket(server->setup.channel, family, SOCK_STREAM, 0)
                  : socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

bool connection_attach_origin(struct connection *connection, int socket)
{
    connection->origin_is_used = false;
    return stream_attach(&connection->origin, socket, connection->server->base, on_event,
                         connection);
}

void connection_open(struct server *server, int client, enum manner manner,
                     const struct endpoint *target)
{
    struct connection *connection = NULL;
    if (server->connection_count >= server->connection_limit ||
        !(connection = calloc(1, sizeof *connection))) {
        refuse_for_load(client, manner);
        close(client);
        return;
    }
    connection->server = server;
    connection->manner = manner;
    connection->target = *target;
    connection->timer = evtimer_new(server->base, on_timer, connection);
    connection->alarm = evtimer_new(server->base, on_event, connection);
    LIST_INSERT_HEAD(&server->connections, connection, link);
    server->connection_count++;
    bool ready = stream_init(&connection->client);
    ready &= stream_init(&connection->origin);
    ready &= stream_attach(&connection->client, client, server->base, on_event, connection);
    if (!ready || !connection->timer || !connection->alarm) {
        close_connection(connection);
        return;
    }
    connection->client.readable = connection->client.writable = true;
    if (manner == MANNER_REQUESTS)
        connection_go(connection, requests_greet, HEAD_PATIENCE_S);
    else
        dial_target(connection,
                    manner == MANNER_DIVERTED ? requests_open_tunnel : connection_relay);
    advance(connection);
}

void connections_stop(struct server *server, bool now)
{
    struct connection *next = LIST_FIRST(&server->connections);
    for (struct connection *connection; (connection = next);) {
        next = LIST_NEXT(connection, link);
        /* A client that waits for a reply has sent nothing yet. */
        bool waits = (connection->manner == MANNER_CONNECT || connection->manner == MANNER_SOCKS) &&
                     !connection->tunnelled;
        if (now || waits || connection->dialling.ticket) {
            close_connection(connection);
        } else {
            set_limit(connection, 0);
            connection_wake(connection);
        }
    }
}
