#include "mcp/request.h"

#include "base/clock.h"
#include "rpc/revision.h"

enum {
    MOST_MESSAGES = 100000, /* before an answer */
    MOST_BYTES = 64 << 20,
    MOST_QUESTIONS = 20,
    IDLE_MESSAGES = 100,
    NOTICE_MS = 1000, /* for a message that nothing waits on */
};

json_t *request_capabilities(void)
{
    return json_pack("{s{s{} s{}}}", "elicitation", "form", "url");
}

json_t *request_client(void)
{
    return json_pack("{ss ss}", "name", "stile", "version", STILE_VERSION);
}

json_t *request_answer(struct mcp_server *server, const char *method, const json_t *params)
{
    if (strcmp(method, "ping") == 0)
        return json_object();
    if (strcmp(method, "elicitation/create") != 0)
        return NULL;
    json_t *answer = NULL;
    if (server->asker.ask && ++server->questions <= MOST_QUESTIONS) {
        long long asked = clock_ms();
        answer = server->asker.ask(server->asker.context, params);
        server->peer.deadline += clock_ms() - asked;
    }
    return answer ? answer : json_pack("{ss}", "action", "decline");
}

/* For any message but the awaited answer. */
static int take_other(struct mcp_server *server, const struct rpc_message *message,
                      struct error *error)
{
    if (message->kind == RPC_NOTIFICATION)
        server->tools_changed |= strcmp(message->method, "notifications/tools/list_changed") == 0;
    if (message->kind != RPC_REQUEST)
        return 0;
    json_t *result = request_answer(server, message->method, message->params);
    json_t *answer = result ? rpc_result(message->id, result)
                            : rpc_error(message->id, RPC_UNKNOWN_METHOD, "not supported", NULL);
    return server->link->send(server->link, answer, NULL, error);
}

void mcp_idle(struct mcp_server *server)
{
    if (!server->link || server->is_busy)
        return;
    struct waiter waiter = server->peer.waiter;
    server->peer.waiter = (struct waiter){0};
    server->peer.deadline = clock_ms() + NOTICE_MS;
    /* Whatever is wrong comes up again at the next call. */
    struct error ignored;
    for (int count = 0; count < IDLE_MESSAGES && clock_ms() < server->peer.deadline; count++) {
        AUTO_MESSAGE struct rpc_message message = {0};
        if (server->link->receive(server->link, 0, &message, &ignored) <= 0 ||
            take_other(server, &message, &ignored) < 0)
            break;
    }
    server->peer.waiter = waiter;
}

static int await_answer(struct mcp_server *server, const json_t *id, struct rpc_message *message,
                        struct error *error)
{
    struct waiter waiter = peer_waiter(&server->peer);
    long long ticked = clock_ms();
    while (server->peer.received_messages < MOST_MESSAGES &&
           server->peer.received_bytes < MOST_BYTES) {
        rpc_release(message);
        long long left = server->peer.deadline - clock_ms();
        left = left < WAITER_TICK_MS ? left : WAITER_TICK_MS;
        int found = server->link->receive(server->link, left > 0 ? (int)left : 0, message, error);
        if (found > 0 && message->kind >= RPC_RESULT && json_equal(message->id, id))
            return 0;
        if (found < 0 || (found > 0 && take_other(server, message, error) < 0))
            return -1;
        if (found > 0 && clock_ms() == ticked)
            continue;
        ticked = clock_ms();
        if (waiter_tick(&waiter, error) < 0)
            return -1;
    }
    return error_set(error, "it sent over %d messages or %d MiB, and no answer", MOST_MESSAGES,
                     MOST_BYTES >> 20);
}

/* Even after Ctrl-C, the server is to hear of it. */
static void cancel(struct mcp_server *server, json_t *id, const char *reason)
{
    struct mcp_peer *peer = &server->peer;
    struct waiter waiter = peer->waiter;
    long long deadline = peer->deadline;
    peer->waiter = (struct waiter){0};
    peer->deadline = clock_ms() + NOTICE_MS;
    json_t *params = json_pack("{sO ss}", "requestId", id, "reason", reason);
    (void)server->link->send(server->link, rpc_notification("notifications/cancelled", params),
                             NULL, &(struct error){0});
    peer->waiter = waiter;
    peer->deadline = deadline;
}

static int add_meta(const struct mcp_server *server, json_t *params)
{
    if (!peer_is_stateless(&server->peer))
        return params ? 0 : -1;
    return json_object_set_new(params, "_meta",
                               json_pack("{ss so so}", MCP_META_VERSION, MCP_STATELESS,
                                         MCP_META_CAPABILITIES, request_capabilities(),
                                         MCP_META_CLIENT, request_client()));
}

json_t *request_send(struct mcp_server *server, const char *method, json_t *params, json_t *headers,
                     json_int_t *code, struct error *error)
{
    struct link *link = server->link;
    AUTO_JSON json_t *owned = params;
    AUTO_JSON json_t *id = json_integer(server->next_id++);
    AUTO_MESSAGE struct rpc_message answer = {0};
    json_t *request =
        id && add_meta(server, owned) == 0 ? rpc_request(id, method, json_incref(owned)) : NULL;
    server->peer.received_bytes = server->peer.received_messages = 0;
    bool failed = link->send(link, request, headers, error) < 0 ||
                  await_answer(server, id, &answer, error) < 0;
    if (failed && error->code == WAIT_INTERRUPTED && clock_ms() >= server->peer.deadline)
        error->code = WAIT_TIMED_OUT;
    if (failed && error->code <= WAIT_TIMED_OUT && strcmp(method, "tools/call") == 0)
        cancel(server, id, error->code == WAIT_TIMED_OUT ? "timed out" : "given up");
    link->settle(link);
    if (failed)
        return NULL;
    if (answer.kind == RPC_RESULT)
        return json_incref(answer.result);
    if (code)
        *code = answer.code;
    error_set(error, "it answered %s with error %lld: %.1000s", method, answer.code, answer.text);
    error->code = MCP_REFUSED;
    return NULL;
}
