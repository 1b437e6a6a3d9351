#include "proxy/requests.h"

#include "base/words.h"
#include "proxy/dial.h"
#include "proxy/forward.h"
#include "proxy/login.h"
#include "proxy/opening.h"
#include "proxy/refuse.h"
#include "proxy/socks.h"

#include <stdio.h>
#include <string.h>

static connection_step read_request;

static bool is_limited(const struct connection *connection)
{
    return connection->server->setup.reach->limited;
}

static enum progress block(struct connection *connection, enum refusal_kind kind,
                           const struct site *site)
{
    server_report(connection->server, &(struct endpoint){*site, connection->target.port}, 0,
                  kind == REFUSAL_OTHER_SITE ? HINDRANCE_OTHER_SITE : HINDRANCE_LIMITED);
    return refuse(connection, kind);
}

/* A client that has resolved a name itself asks for the address, and then says the name. */
static bool may_name(const struct connection *connection, const struct site *named)
{
    const struct endpoint *target = &connection->target;
    return strcmp(named->name, target->site.name) == 0 ||
           (target->site.is_address &&
            reach_decide(connection->server->setup.reach, &(struct endpoint){*named, target->port})
                    .admission == ADMISSION_ALLOWED);
}

static enum progress relay_rest(struct connection *connection)
{
    evbuffer_drain(connection->client.input, connection->passed);
    return connection_go(connection, connection_relay, 0);
}

static enum progress read_hello(struct connection *connection)
{
    struct site named;
    enum parse parsed = opening_parse_hello(stream_input(&connection->client), &named);
    if (parsed == PARSE_SHORT)
        return connection_read_more(connection);
    if (parsed == PARSE_BAD)
        return refuse(connection, REFUSAL_MALFORMED);
    if (named.name[0] && !may_name(connection, &named))
        return block(connection, REFUSAL_OTHER_SITE, &named);
    return relay_rest(connection);
}

/* No time limit, as the origin may speak first, and a client may wait for it in mid-line. */
static enum progress inspect_tunnel(struct connection *connection)
{
    struct span input = stream_input(&connection->client);
    enum opening opening = opening_classify(input);
    connection->speaks_http = opening == OPENING_HTTP;
    if (opening == OPENING_HTTP)
        return connection_go(connection, read_request, 0);
    if (opening >= OPENING_TLS && is_limited(connection))
        return block(connection, REFUSAL_TUNNEL, &connection->target.site);
    if (opening == OPENING_TLS)
        return connection_go(connection, read_hello, 0);
    if (opening == OPENING_OTHER)
        return relay_rest(connection);
    if (opening == OPENING_LINE && input.length > connection->passed && !is_limited(connection)) {
        if (evbuffer_add(connection->origin.output, input.start + connection->passed,
                         input.length - connection->passed) < 0)
            return PROGRESS_BROKEN;
        connection->passed = input.length;
        return PROGRESS_MADE;
    }
    enum progress progress = stream_read(&connection->client);
    if (progress != PROGRESS_ENDED || is_limited(connection))
        return progress;
    return relay_rest(connection);
}

enum progress requests_open_tunnel(struct connection *connection)
{
    static const char established[] = "HTTP/1.1 200 Connection established\r\n\r\n";
    if ((connection->manner == MANNER_CONNECT &&
         evbuffer_add(connection->client.output, established, strlen(established)) < 0) ||
        (connection->manner == MANNER_SOCKS && !reply_in_socks(connection, SOCKS_SUCCEEDED)))
        return PROGRESS_BROKEN;
    connection->tunnelled = true;
    return connection_go(connection, inspect_tunnel, 0);
}

/* A client that has asked the sandbox's resolver knows the site only by its stand-in. */
static struct site behind_stand_in(const struct server *server, const struct site *site)
{
    VECTOR_EACH (diversion, &server->divert.known) {
        struct in6_addr stand_in = address_of_ipv4(diversion->address);
        if (IN6_ARE_ADDR_EQUAL(&stand_in, &site->address))
            return diversion->site;
    }
    return *site;
}

static enum progress ask_for_tunnel(struct connection *connection, enum manner manner,
                                    const struct endpoint *target, size_t size)
{
    evbuffer_drain(connection->client.input, size);
    connection->manner = manner;
    connection->target =
        (struct endpoint){behind_stand_in(connection->server, &target->site), target->port};
    return is_limited(connection) ? block(connection, REFUSAL_TUNNEL, &connection->target.site)
                                  : dial_target(connection, requests_open_tunnel);
}

/* Responses are not parsed, so only the origin's closing shows that the last one is over. */
static enum progress retire_origin(struct connection *connection)
{
    if (connection->expired)
        return PROGRESS_BROKEN;
    if (connection->answered)
        return stream_shut(&connection->origin);
    stream_detach(&connection->origin);
    connection->retiring = false;
    return connection_go(connection, read_request, 0);
}

/* A server that ignores the body of a GET would take it for another request. */
static bool only_reads(const struct http_request *request)
{
    char method[WORD_SIZE];
    (void)snprintf(method, sizeof method, "%.*s", (int)request->method.length,
                   request->method.start);
    return words_contain("GET HEAD OPTIONS", method) && !request->body_size && !request->chunked &&
           !request->upgrades;
}

static const struct site *find_other_site(const struct connection *connection,
                                          const struct http_request *request)
{
    if (request->authority.length && !may_name(connection, &request->target.site))
        return &request->target.site;
    return request->has_host && !may_name(connection, &request->host.site) ? &request->host.site
                                                                           : NULL;
}

static enum progress read_request(struct connection *connection)
{
    struct http_request request;
    bool tunnelled = connection->tunnelled;
    enum parse parsed = http_parse_request(stream_input(&connection->client), &request);
    if (parsed == PARSE_SHORT)
        return connection_read_more(connection);
    if (connection->client.shut)
        return connection_go(connection, connection_linger, HEAD_PATIENCE_S);
    bool is_bad =
        parsed == PARSE_BAD || (tunnelled ? request.is_connect : !request.authority.length);
    if (is_bad)
        return refuse(connection, REFUSAL_MALFORMED);
    const char *login = connection->server->setup.login;
    if (login && !tunnelled && !login_is_in_request(login, &request))
        return refuse(connection, REFUSAL_STRANGER);
    /* After an upgrade nothing is checked, so its response must not be mistaken for another. */
    if (connection->origin.fd >= 0 &&
        (request.is_connect || (request.upgrades && connection->origin_is_used) ||
         (!tunnelled && !endpoint_equals(&request.target, &connection->target)))) {
        connection->retiring = true;
        return connection_go(connection, retire_origin, DIAL_PATIENCE_S);
    }
    if (request.is_connect)
        return ask_for_tunnel(connection, MANNER_CONNECT, &request.target, request.size);
    if (!tunnelled)
        connection->target = request.target;
    const struct site *other = find_other_site(connection, &request);
    if (other)
        return block(connection, REFUSAL_OTHER_SITE, other);
    if (is_limited(connection) && !only_reads(&request))
        return block(connection, REFUSAL_METHOD, &connection->target.site);
    connection->upgrading = request.upgrades;
    if (connection->origin.fd < 0)
        return dial_target(connection, read_request);
    return forward_request(connection, &request, read_request);
}

static enum progress read_socks_request(struct connection *connection)
{
    struct socks_message request;
    enum parse parsed = socks_parse_message(stream_input(&connection->client), &request);
    if (parsed == PARSE_SHORT)
        return connection_read_more(connection);
    if (parsed == PARSE_DONE && request.code != SOCKS_CONNECT)
        return reply_in_socks(connection, SOCKS_UNSUPPORTED)
                   ? connection_go(connection, connection_linger, HEAD_PATIENCE_S)
                   : PROGRESS_BROKEN;
    if (parsed == PARSE_BAD || !request.has_endpoint)
        return refuse(connection, REFUSAL_MALFORMED);
    return ask_for_tunnel(connection, MANNER_SOCKS, &request.endpoint, request.size);
}

static enum progress read_socks_login(struct connection *connection)
{
    size_t size = 0;
    enum parse parsed = login_parse_socks(connection->server->setup.login,
                                          stream_input(&connection->client), &size);
    if (parsed == PARSE_SHORT)
        return connection_read_more(connection);
    const uint8_t verdict[] = {1, parsed == PARSE_DONE ? SOCKS_SUCCEEDED : SOCKS_FAILED};
    evbuffer_drain(connection->client.input, size);
    if (evbuffer_add(connection->client.output, verdict, sizeof verdict) < 0)
        return PROGRESS_BROKEN;
    return connection_go(connection, parsed == PARSE_DONE ? read_socks_request : connection_linger,
                         HEAD_PATIENCE_S);
}

enum progress requests_greet(struct connection *connection)
{
    struct span input = stream_input(&connection->client);
    size_t size = 0;
    bool anonymous = false;
    enum parse parsed = socks_parse_greeting(input, &size, &anonymous);
    if (parsed == PARSE_SHORT)
        return connection_read_more(connection);
    if (parsed == PARSE_BAD) {
        connection->step = read_request; /* under the same time limit */
        return PROGRESS_MADE;
    }
    const struct proxy_setup *setup = &connection->server->setup;
    uint8_t method = setup->login ? SOCKS_PASSWORD : SOCKS_ANONYMOUS;
    connection_step *next = setup->login ? read_socks_login : read_socks_request;
    bool offered = setup->login ? memchr(input.start + 2, method, size - 2) != NULL : anonymous;
    bool welcome = offered && !setup->reach->without_socks;
    const uint8_t choice[] = {SOCKS_VERSION, welcome ? method : SOCKS_NO_METHOD};
    connection->manner = MANNER_SOCKS;
    evbuffer_drain(connection->client.input, size);
    if (evbuffer_add(connection->client.output, choice, sizeof choice) < 0)
        return PROGRESS_BROKEN;
    return connection_go(connection, welcome ? next : connection_linger, HEAD_PATIENCE_S);
}
