#include "proxy/chain.h"

#include "base/base64.h"
#include "proxy/dial.h"
#include "proxy/http.h"
#include "proxy/refuse.h"
#include "proxy/socks.h"

#include <stdio.h>
#include <string.h>

enum {
    PASSWORD_VERSION = 1 /* RFC 1929 */
};

bool chain_add_credentials(struct connection *connection)
{
    struct upstream upstream;
    char plain[2 * CREDENTIAL_SIZE];
    AUTO_BUFFER struct buffer encoded = {0};
    upstream_parse(connection->dialling.upstream, &upstream);
    if (!upstream.user[0])
        return true;
    (void)snprintf(plain, sizeof plain, "%s:%s", upstream.user, upstream.password);
    base64_add(&encoded, plain, strlen(plain));
    return !encoded.failed &&
           evbuffer_add_printf(connection->origin.output, "Proxy-Authorization: Basic %s\r\n",
                               buffer_text(&encoded)) > 0;
}

static enum progress fail(struct connection *connection)
{
    return refuse(connection, REFUSAL_UPSTREAM_FAILED);
}

static enum progress read_more(struct connection *connection)
{
    enum progress progress = stream_read(&connection->origin);
    return connection->expired || progress >= PROGRESS_ENDED ? fail(connection) : progress;
}

static enum progress conclude(struct connection *connection, enum parse parsed, bool granted,
                              size_t size)
{
    if (parsed == PARSE_SHORT)
        return read_more(connection);
    if (parsed == PARSE_BAD || !granted)
        return fail(connection);
    evbuffer_drain(connection->origin.input, size);
    return dial_succeed(connection);
}

static enum progress await_http_reply(struct connection *connection)
{
    size_t size = 0;
    unsigned status = 0;
    enum parse parsed = http_parse_response(stream_input(&connection->origin), &size, &status);
    return conclude(connection, parsed, status / 100 == 2, size);
}

static enum progress await_socks_reply(struct connection *connection)
{
    struct socks_message reply = {0};
    enum parse parsed = socks_parse_message(stream_input(&connection->origin), &reply);
    return conclude(connection, parsed, reply.code == SOCKS_SUCCEEDED, reply.size);
}

static enum progress say(struct connection *connection, const void *message, size_t size,
                         connection_step *then)
{
    return evbuffer_add(connection->origin.output, message, size) < 0
               ? PROGRESS_BROKEN
               : connection_go(connection, then, DIAL_PATIENCE_S);
}

/* The answers to a greeting and to a password have two bytes each, and 0 lets the request go. */
static enum progress await_socks_consent(struct connection *connection)
{
    uint8_t answer[2];
    uint8_t message[3 * CREDENTIAL_SIZE];
    if (evbuffer_get_length(connection->origin.input) < sizeof answer)
        return read_more(connection);
    evbuffer_remove(connection->origin.input, answer, sizeof answer);
    if (answer[1] == SOCKS_ANONYMOUS)
        return say(connection, message,
                   socks_format_message(SOCKS_CONNECT, &connection->target, message),
                   await_socks_reply);
    if (answer[0] != SOCKS_VERSION || answer[1] != SOCKS_PASSWORD)
        return fail(connection);
    struct upstream upstream;
    upstream_parse(connection->dialling.upstream, &upstream);
    int size = snprintf((char *)message, sizeof message, "%c%c%s%c%s", PASSWORD_VERSION,
                        (int)strlen(upstream.user), upstream.user, (int)strlen(upstream.password),
                        upstream.password);
    return say(connection, message, (size_t)size, await_socks_consent);
}

enum progress chain_begin(struct connection *connection)
{
    struct upstream upstream;
    upstream_parse(connection->dialling.upstream, &upstream);
    if (upstream.kind == UPSTREAM_SOCKS) {
        uint8_t methods = upstream.user[0] ? 2 : 1;
        const uint8_t greeting[] = {SOCKS_VERSION, methods, SOCKS_ANONYMOUS, SOCKS_PASSWORD};
        return say(connection, greeting, 2U + methods, await_socks_consent);
    }
    /* Many proxies open tunnels only to port 443. An upgrade needs one all the same: a proxy that
     * passes a 101 on and does not switch would take the unchecked rest for requests. */
    connection->is_through_http_proxy =
        connection->manner == MANNER_REQUESTS && !connection->upgrading;
    if (connection->is_through_http_proxy)
        return dial_succeed(connection);
    char target[ENDPOINT_TEXT_SIZE];
    endpoint_text(&connection->target, target);
    if (evbuffer_add_printf(connection->origin.output, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n",
                            target, target) < 0 ||
        !chain_add_credentials(connection))
        return PROGRESS_BROKEN;
    return say(connection, "\r\n", 2, await_http_reply);
}
