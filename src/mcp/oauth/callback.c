#include "mcp/oauth/callback.h"

#include "base/clock.h"
#include "model/lenient.h"
#include "rpc/lines.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <netinet/in.h>
#include <openssl/crypto.h>
#include <poll.h>
#include <stdlib.h>

enum {
    LOGIN_MINUTES = 10,
    REQUEST_LIMIT = 64 << 10,
};

struct callback {
    struct event_base *base;
    struct evhttp *server;
    const char *state;
    json_t *parameters;
};

static bool take_visit(struct callback *callback, const char *url)
{
    struct evkeyvalq pairs;
    const char *query = strchr(url, '?');
    if (callback->parameters || !query || evhttp_parse_query_str(query + 1, &pairs) < 0)
        return false;
    const char *state = evhttp_find_header(&pairs, "state");
    size_t length = strlen(callback->state);
    if (state && strlen(state) == length && CRYPTO_memcmp(state, callback->state, length) == 0) {
        callback->parameters = json_object();
        for (const struct evkeyval *pair = pairs.tqh_first; pair; pair = pair->next.tqe_next)
            json_object_set_new(callback->parameters, pair->key, lenient_string(pair->value));
    }
    evhttp_clear_headers(&pairs);
    return callback->parameters;
}

/* Any page or local program can come here, so a stray visit ends nothing. */
static void serve(struct evhttp_request *request, void *callback)
{
    bool is_awaited = take_visit(callback, evhttp_request_get_uri(request));
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type", "text/plain");
    evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%s\n",
                        is_awaited ? "stile has the answer. Go back to the terminal."
                                   : "This is not the login that stile is waiting for.");
    evhttp_send_reply(request, is_awaited ? HTTP_OK : HTTP_BADREQUEST, NULL, NULL);
}

struct callback *callback_open(const char *host, unsigned *port, const char *state,
                               struct error *error)
{
    struct callback *callback = calloc(1, sizeof *callback);
    struct evhttp_bound_socket *bound = NULL;
    if (callback && (callback->base = event_base_new()) &&
        (callback->server = evhttp_new(callback->base)))
        bound = evhttp_bind_socket_with_handle(callback->server, host, (ev_uint16_t)*port);
    /* The port is at the same place in both families. */
    struct sockaddr_in6 address = {0};
    if (!bound || getsockname(evhttp_bound_socket_get_fd(bound), (struct sockaddr *)&address,
                              &(socklen_t){sizeof address}) < 0) {
        error_errno(error, "cannot listen on port %u of %s", *port, host);
        callback_close(&callback);
        return NULL;
    }
    *port = ntohs(address.sin6_port);
    callback->state = state;
    evhttp_set_allowed_methods(callback->server, EVHTTP_REQ_GET);
    evhttp_set_max_headers_size(callback->server, REQUEST_LIMIT);
    evhttp_set_max_body_size(callback->server, 0);
    evhttp_set_gencb(callback->server, serve, callback);
    return callback;
}

static int take_pasted(struct callback *callback, struct line_reader *reader, int *fd,
                       struct error *error)
{
    if (poll(&(struct pollfd){*fd, POLLIN, 0}, 1, 0) <= 0)
        return 0;
    if (lines_read(reader, *fd) <= 0)
        *fd = -1;
    struct line line;
    if (lines_next(reader, &line, error) <= 0)
        return 0;
    AUTO_BUFFER struct buffer url = {0};
    buffer_add(&url, line.text, line.length);
    return take_visit(callback, buffer_text(&url))
               ? 0
               : error_set(error, "that is not the address at which this login ended");
}

json_t *callback_await(struct callback *callback, int paste_fd, const struct waiter *waiter,
                       struct error *error)
{
    long long deadline = clock_ms() + LOGIN_MINUTES * 60000LL;
    struct line_reader pasted = {0};
    int result = 0;
    while (result == 0 && !callback->parameters) {
        event_base_loopexit(callback->base, &(struct timeval){0, WAITER_TICK_MS * 1000L});
        event_base_dispatch(callback->base);
        if (callback->parameters)
            break;
        if (clock_ms() > deadline)
            result = error_set(error, "nobody logged in within %d minutes", LOGIN_MINUTES);
        else if ((result = waiter_tick(waiter, error)) == 0)
            result = take_pasted(callback, &pasted, &paste_fd, error);
    }
    /* For a page that is still to be sent. */
    event_base_loop(callback->base, EVLOOP_NONBLOCK);
    buffer_free(&pasted.input);
    return json_incref(callback->parameters);
}

void callback_close(struct callback **callback)
{
    struct callback *closing = *callback;
    if (!closing)
        return;
    if (closing->server)
        evhttp_free(closing->server);
    if (closing->base)
        event_base_free(closing->base);
    json_decref(closing->parameters);
    free(closing);
    *callback = NULL;
}
