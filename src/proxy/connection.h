/* One client, from its first byte to its last.
 *
 * A connection is a chain of steps. Each looks at what the client has sent, and does what it can
 * without waiting. The server's bytes flow back beside that, unread. */
#pragma once

#include "proxy/server.h"
#include "proxy/upstream.h"

/* How the client says where it wants to go. */
enum manner {
    MANNER_REQUESTS, /* in each HTTP request */
    MANNER_CONNECT,
    MANNER_SOCKS,
    MANNER_DIVERTED,  /* by the address that the resolver gave it */
    MANNER_PORT,      /* it does not: this is a service on the host's loopback */
    MANNER_PUBLISHED, /* nor here: it is on the host, and the server is the command */
};

struct connection;

/* PROGRESS_ENDED closes the connection, and PROGRESS_BROKEN resets it. */
typedef enum progress connection_step(struct connection *connection);

/* The search for a server. */
struct dialling {
    connection_step *then;
    const char *upstream; /* the URL of the proxy to go through, or NULL */
    struct addresses addresses;
    uint16_t port;
    size_t tries;
    bool looks_up, went_outside;
    unsigned ticket;
    struct endpoint refused; /* what the last block was about */
};

struct connection {
    LIST_ENTRY(connection) link;
    struct server *server;
    struct stream client, origin;
    connection_step *step;
    struct event *timer, *alarm;
    bool expired;  /* the time limit has passed */
    bool answered; /* the origin's bytes flow to the client */
    bool retiring; /* their end is not the client's */
    bool tunnelled, is_through_http_proxy;
    enum manner manner;
    struct endpoint target;
    struct dialling dialling;
    /* Of HTTP */
    connection_step *after_request;
    bool speaks_http; /* in a tunnel */
    bool origin_is_used, upgrading, chunked;
    uint64_t body_left;
    size_t passed; /* bytes of the client's input that have gone ahead */
};

enum {
    HEAD_PATIENCE_S = 10,
    DIAL_PATIENCE_S = 30,
};

/* Takes over the socket. */
void connection_open(struct server *server, int client, enum manner manner,
                     const struct endpoint *target);

/* A new TCP socket on the host, or in the command's network. */
int connection_socket(const struct server *server, int family, bool inside);

/* Takes over the socket. */
bool connection_attach_origin(struct connection *connection, int socket);

/* Goes on to `step`, with a time limit, or 0 for none. */
enum progress connection_go(struct connection *connection, connection_step *step, int seconds);

/* For a step whose message from the client is not whole yet. It starts the time limit once a part
 * has come, and passes on an end that comes between two messages. */
enum progress connection_read_more(struct connection *connection);

/* As stream_relay, from one of its streams to the other. */
enum progress connection_pass(struct connection *connection, struct stream *from, uint64_t *limit);

/* The step that passes on all that is left. */
enum progress connection_relay(struct connection *connection);

/* The step that follows a last reply. */
enum progress connection_linger(struct connection *connection);

/* Takes the connection's step again soon. */
void connection_wake(struct connection *connection);

/* Each connection passes on what the command has sent, and closes; or with `now`, just closes. */
void connections_stop(struct server *server, bool now);
