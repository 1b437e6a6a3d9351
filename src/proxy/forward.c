#include "proxy/forward.h"

#include "proxy/chain.h"

#include <string.h>

enum {
    SWITCHING_PROTOCOLS = 101
};

static connection_step read_chunk;

static enum progress await_upgrade(struct connection *connection)
{
    size_t size = 0;
    unsigned status = 0;
    if (http_parse_response(stream_input(&connection->origin), &size, &status) == PARSE_SHORT) {
        enum progress progress = stream_read(&connection->origin);
        if (progress != PROGRESS_ENDED)
            return progress;
    }
    connection->answered = true;
    return connection_go(
        connection, status == SWITCHING_PROTOCOLS ? connection_relay : connection->after_request,
        0);
}

static enum progress finish(struct connection *connection)
{
    return connection_go(connection,
                         connection->upgrading ? await_upgrade : connection->after_request, 0);
}

static enum progress pass_input(struct connection *connection, size_t size)
{
    int moved = evbuffer_remove_buffer(connection->client.input, connection->origin.output, size);
    return moved == (int)size ? PROGRESS_MADE : PROGRESS_BROKEN;
}

/* A reply could fall into the middle of the origin's, so a bad body just breaks the connection. */
static enum progress read_more(struct connection *connection, enum parse parsed)
{
    enum progress progress =
        parsed == PARSE_SHORT ? stream_read(&connection->client) : PROGRESS_BROKEN;
    return progress == PROGRESS_ENDED ? PROGRESS_BROKEN : progress;
}

static enum progress end_chunk(struct connection *connection)
{
    struct span input = stream_input(&connection->client);
    if (input.length < 2 || memcmp(input.start, "\r\n", 2) != 0)
        return read_more(connection, input.length < 2 ? PARSE_SHORT : PARSE_BAD);
    connection->step = read_chunk;
    return pass_input(connection, 2);
}

static enum progress pass_body(struct connection *connection)
{
    if (!connection->body_left)
        return connection->chunked ? connection_go(connection, end_chunk, 0) : finish(connection);
    enum progress progress =
        connection_pass(connection, &connection->client, &connection->body_left);
    return progress == PROGRESS_ENDED ? PROGRESS_BROKEN : progress;
}

static enum progress read_trailer(struct connection *connection)
{
    size_t size = 0;
    enum parse parsed = http_parse_trailer(stream_input(&connection->client), &size);
    if (parsed != PARSE_DONE)
        return read_more(connection, parsed);
    finish(connection);
    return pass_input(connection, size);
}

static enum progress read_chunk(struct connection *connection)
{
    size_t size = 0;
    enum parse parsed =
        http_parse_chunk(stream_input(&connection->client), &size, &connection->body_left);
    if (parsed != PARSE_DONE)
        return read_more(connection, parsed);
    connection->step = connection->body_left ? pass_body : read_trailer;
    return pass_input(connection, size);
}

#define SPAN(span) (int)(span).length, (span).start

/* With Max-Forwards, another proxy would answer a TRACE itself, and so echo the user's password. */
static bool is_passed_on(struct span name, bool to_proxy)
{
    return !span_is(name, "Proxy-Connection") && !span_is(name, "Proxy-Authorization") &&
           !(to_proxy && span_is(name, "Max-Forwards"));
}

/* Another proxy is told the target in the spelling that was judged. */
static bool rewrite_head(struct connection *connection, const struct http_request *request)
{
    struct evbuffer *output = connection->origin.output;
    bool absolute = connection->is_through_http_proxy;
    struct endpoint target = connection->target;
    char site[ENDPOINT_TEXT_SIZE];
    if (target.port == 80)
        target.port = 0;
    endpoint_text(&target, site);
    bool rooted = request->path.length && request->path.start[0] == '/';
    bool written =
        evbuffer_add_printf(output, "%.*s %s%s%s%.*s %.*s\r\n", SPAN(request->method),
                            absolute ? "http://" : "", absolute ? site : "", rooted ? "" : "/",
                            SPAN(request->path), SPAN(request->version)) > 0 &&
        (request->has_host || evbuffer_add_printf(output, "Host: %s\r\n", site) > 0) &&
        (!absolute || chain_add_credentials(connection));
    struct http_field field;
    for (struct span rest = request->fields; written && http_next_field(&rest, &field);)
        if (is_passed_on(field.name, absolute))
            written = evbuffer_add(output, field.line.start, field.line.length) == 0;
    return written && evbuffer_add(output, "\r\n", 2) == 0 &&
           evbuffer_drain(connection->client.input, request->size) == 0;
}

enum progress forward_request(struct connection *connection, const struct http_request *request,
                              connection_step *then)
{
    if (evbuffer_get_length(connection->origin.output) >= HEAD_LIMIT) {
        connection_go(connection, connection->step, 0);
        return PROGRESS_NONE;
    }
    connection->after_request = then;
    connection->origin_is_used = true;
    connection->chunked = request->chunked;
    connection->body_left = request->body_size;
    connection->upgrading = request->upgrades;
    connection->answered = !request->upgrades;
    connection_go(connection, request->chunked ? read_chunk : pass_body, 0);
    if (!connection->tunnelled)
        return rewrite_head(connection, request) ? PROGRESS_MADE : PROGRESS_BROKEN;
    size_t rest = request->size - connection->passed;
    evbuffer_drain(connection->client.input, connection->passed);
    connection->passed = 0;
    return pass_input(connection, rest);
}
