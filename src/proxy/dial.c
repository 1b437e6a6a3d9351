#include "proxy/dial.h"

#include "proxy/chain.h"
#include "proxy/refuse.h"
#include "proxy/supply.h"

#include <errno.h>
#include <string.h>

enum {
    ADDRESS_PATIENCE_S = 4, /* while there are others to try */
    /* Where all goes through a proxy, there may be no name server that answers. */
    UPSTREAM_LOOKUP_PATIENCE_S = 2,
};

static connection_step judge, try_next_address;

static enum progress hold(struct connection *connection)
{
    return connection->dialling.ticket ? PROGRESS_NONE : connection_go(connection, judge, 0);
}

/* Many connections to one place make one question. */
static unsigned take_ticket(struct server *server, const struct endpoint *refused)
{
    const struct connection *other = NULL;
    LIST_FOREACH(other, &server->connections, link)
    {
        if (other->dialling.ticket && endpoint_equals(&other->dialling.refused, refused))
            return other->dialling.ticket;
    }
    unsigned ticket = PROXY_TICKET | (++server->tickets & (PROXY_TICKET - 1));
    return server_report(server, refused, ticket, HINDRANCE_NONE) ? ticket : 0;
}

static enum progress block(struct connection *connection, enum admission admission,
                           const struct site *site)
{
    struct server *server = connection->server;
    struct dialling *dialling = &connection->dialling;
    const struct endpoint refused = {*site, connection->target.port};
    bool is_new = !endpoint_equals(&dialling->refused, &refused);
    dialling->refused = refused;
    if (is_new && server->setup.asks && !server->stopping && !admission_is_final(admission))
        dialling->ticket = take_ticket(server, &refused);
    else if (is_new)
        server_report(server, &refused, 0, HINDRANCE_NONE);
    return dialling->ticket ? connection_go(connection, hold, 0)
                            : refuse(connection, (enum refusal_kind)admission);
}

static enum admission judge_target(const struct connection *connection)
{
    const struct reach *reach = connection->server->setup.reach;
    if (connection->manner < MANNER_PORT)
        return reach_decide(reach, &connection->target).admission;
    return port_find(connection->manner == MANNER_PORT ? &reach->ports : &reach->published,
                     connection->target.port)
               ? ADMISSION_ALLOWED
               : ADMISSION_UNLISTED;
}

static enum admission judge_address(const struct connection *connection, const struct site *address)
{
    enum admission admission = judge_target(connection);
    if (admission != ADMISSION_ALLOWED)
        return admission;
    return reach_decide_resolved(connection->server->setup.reach, &connection->target, address)
        .admission;
}

/* Blocks the connection if one of the addresses is refused. */
static enum progress block_an_address(struct connection *connection)
{
    const struct addresses *addresses = &connection->dialling.addresses;
    enum admission admission = judge_target(connection);
    if (admission != ADMISSION_ALLOWED)
        return block(connection, admission, &connection->target.site);
    for (size_t i = 0; i < addresses->count; i++) {
        struct site address = site_of_address(&addresses->items[i]);
        if ((admission = judge_address(connection, &address)) != ADMISSION_ALLOWED)
            return block(connection, admission, &address);
    }
    return PROGRESS_NONE;
}

enum progress dial_succeed(struct connection *connection)
{
    connection->answered = true;
    return connection_go(connection, connection->dialling.then, 0);
}

/* Each address has two tries: first all in the command's own network, then all outside. */
static bool is_inside(const struct dialling *dialling, size_t try)
{
    return try < dialling->addresses.count;
}

static enum progress await_connection(struct connection *connection)
{
    struct dialling *dialling = &connection->dialling;
    int cause = ETIMEDOUT;
    if (!connection->origin.writable && !connection->expired)
        return PROGRESS_NONE;
    if (connection->origin.writable)
        (void)getsockopt(connection->origin.fd, SOL_SOCKET, SO_ERROR, &cause,
                         &(socklen_t){sizeof cause});
    if (!cause)
        return dialling->upstream ? chain_begin(connection) : dial_succeed(connection);
    stream_detach(&connection->origin);
    return try_next_address(connection);
}

static bool is_worth_trying(const struct connection *connection, const struct site *address,
                            bool inside)
{
    if (connection->dialling.upstream)
        return !inside;
    if (!inside)
        return connection->manner != MANNER_PUBLISHED &&
               judge_address(connection, address) == ADMISSION_ALLOWED;
    return connection->server->setup.walled && connection->manner != MANNER_PORT &&
           site_scope(address) == SCOPE_LOOPBACK;
}

static enum progress try_next_address(struct connection *connection)
{
    struct dialling *dialling = &connection->dialling;
    size_t count = dialling->addresses.count;
    while (dialling->tries < 2 * count) {
        bool inside = is_inside(dialling, dialling->tries);
        struct site site = site_of_address(&dialling->addresses.items[dialling->tries++ % count]);
        if (!is_worth_trying(connection, &site, inside))
            continue;
        dialling->went_outside |= !inside;
        union socket_address address = socket_address_of(&site.address, dialling->port);
        int socket = connection_socket(connection->server, address.any.sa_family, inside);
        if (socket < 0)
            continue;
        bool begun = connect(socket, &address.any, sizeof address) == 0 || errno == EINPROGRESS;
        if (connection_attach_origin(connection, socket) && begun)
            return connection_go(connection, await_connection,
                                 dialling->tries < 2 * count ? ADDRESS_PATIENCE_S
                                                             : DIAL_PATIENCE_S);
        stream_detach(&connection->origin);
    }
    if (dialling->upstream)
        return refuse(connection, REFUSAL_UPSTREAM_FAILED);
    enum progress blocked = dialling->went_outside || connection->manner >= MANNER_PORT
                                ? PROGRESS_NONE
                                : block_an_address(connection);
    if (blocked != PROGRESS_NONE)
        return blocked;
    return refuse(connection, count ? REFUSAL_UNREACHABLE : REFUSAL_UNRESOLVED);
}

static bool look_up(struct connection *connection, const struct site *site, bool forgiving)
{
    struct dialling *dialling = &connection->dialling;
    dialling->looks_up =
        !lookups_find(&connection->server->lookups, site, forgiving, &dialling->addresses) &&
        !connection->expired;
    return !dialling->looks_up;
}

static enum progress resolve_upstream(struct connection *connection)
{
    struct upstream upstream;
    upstream_parse(connection->dialling.upstream, &upstream);
    if (upstream.kind == UPSTREAM_UNUSABLE)
        return refuse(connection, REFUSAL_UPSTREAM_UNUSABLE);
    connection->dialling.port = upstream.endpoint.port;
    return look_up(connection, &upstream.endpoint.site, false) ? try_next_address(connection)
                                                               : PROGRESS_NONE;
}

static enum progress resolve_target(struct connection *connection)
{
    bool chained = connection->dialling.upstream != NULL;
    if (!look_up(connection, &connection->target.site, chained))
        return PROGRESS_NONE;
    if (!chained)
        return try_next_address(connection);
    if (connection->dialling.addresses.not_asked)
        return refuse(connection, REFUSAL_UNRESOLVED);
    /* The other proxy chooses the address, so all of them have to pass. */
    enum progress blocked = block_an_address(connection);
    return blocked != PROGRESS_NONE ? blocked
                                    : connection_go(connection, resolve_upstream, DIAL_PATIENCE_S);
}

static enum progress judge(struct connection *connection)
{
    const struct proxy_setup *setup = &connection->server->setup;
    const struct endpoint *target = &connection->target;
    struct dialling *dialling = &connection->dialling;
    enum admission admission = judge_target(connection);
    bool may_be_own = setup->walled && site_scope(&target->site) == SCOPE_LOOPBACK;
    if (admission != ADMISSION_ALLOWED && !may_be_own)
        return block(connection, admission, &target->site);
    bool plain = connection->manner == MANNER_REQUESTS;
    *dialling = (struct dialling){
        dialling->then,
        setup->reach->direct ? NULL : upstream_url_for(setup->environment, plain, target),
        .port = target->port, .refused = dialling->refused};
    return connection_go(connection, resolve_target,
                         dialling->upstream ? UPSTREAM_LOOKUP_PATIENCE_S : DIAL_PATIENCE_S);
}

enum progress dial_target(struct connection *connection, connection_step *then)
{
    connection->dialling = (struct dialling){.then = then};
    connection->is_through_http_proxy = false;
    return connection_go(connection, judge, 0);
}

void dial_release(struct server *server, unsigned ticket)
{
    struct connection *connection = NULL;
    LIST_FOREACH(connection, &server->connections, link)
    {
        if (connection->dialling.ticket != ticket)
            continue;
        connection->dialling.ticket = 0;
        connection_wake(connection);
    }
}

void dial_note_lookups(void *argument)
{
    const struct server *server = argument;
    struct connection *connection = NULL;
    LIST_FOREACH(connection, &server->connections, link)
    {
        if (connection->dialling.looks_up)
            connection_wake(connection);
    }
}
