#include "mcp/server.h"

#include "base/clock.h"
#include "config/servers.h"
#include "mcp/headers.h"
#include "mcp/request.h"

enum {
    STARTUP_SECONDS = 30,
    TOOL_SECONDS = 300,
    LONGEST_SECONDS = 1000000000,
    MOST_ROUNDS = 20,
};

struct limit {
    const char *key;
    double seconds;
};

static struct limit begin(struct mcp_server *server, bool is_call)
{
    const struct value *table = server->peer.table;
    struct limit limit = is_call
                             ? (struct limit){"tool_timeout_sec", server_tool_timeout(table)}
                             : (struct limit){"startup_timeout_sec", server_startup_timeout(table)};
    if (!(limit.seconds >= 0))
        limit.seconds = is_call ? TOOL_SECONDS : STARTUP_SECONDS;
    double bounded = limit.seconds < LONGEST_SECONDS ? limit.seconds : LONGEST_SECONDS;
    server->peer.deadline = clock_ms() + (long long)(bounded * 1000);
    server->is_busy = true;
    return limit;
}

static void disconnect(struct mcp_server *server)
{
    if (server->link)
        server->link->close(server->link);
    server->link = NULL;
}

/* Once it runs, its errors go to the model, for which its log was never meant. */
static void explain(struct mcp_server *server, struct error *error)
{
    struct error explained = *error;
    server->link->explain(server->link, &explained);
    if (server->peer.stage < MCP_LISTED)
        *error = explained;
    else if (strcmp(explained.message, error->message) != 0)
        peer_notice(&server->peer, "%s", explained.message);
}

/* One that has ended is not started again: by now, a command may have changed what it runs. */
static int conclude(struct mcp_server *server, struct limit limit, int result, struct error *error)
{
    server->is_busy = false;
    if (result == 0)
        return 0;
    unsigned code = error->code;
    if (code == WAIT_TIMED_OUT)
        error_set(error, "it gave no answer within %g s (%s)", limit.seconds, limit.key);
    if (server->link && (code == WAIT_TIMED_OUT || code == MCP_ENDED))
        explain(server, error);
    error->code = code;
    if (code == MCP_ENDED) {
        server->failure = *error;
        disconnect(server);
    }
    return -1;
}

int mcp_open(struct mcp_server *server)
{
    struct limit limit = begin(server, false);
    struct error error;
    int result = handshake(server, &error) < 0 ? -1 : catalog_fetch(server, &error);
    if (conclude(server, limit, result, &error) == 0)
        return 0;
    server->failure = error;
    disconnect(server);
    return -1;
}

static int require_link(const struct mcp_server *server, struct error *error)
{
    return server->link ? 0 : error_set(error, "it is not running, as %s", server->failure.message);
}

int mcp_refresh(struct mcp_server *server, struct error *error)
{
    server->tools_changed = false;
    if (require_link(server, error) < 0)
        return -1;
    struct limit limit = begin(server, false);
    return conclude(server, limit, catalog_fetch(server, error), error);
}

/* Puts the answers to an unfinished result in `params`, for the next round. */
static int add_inputs(struct mcp_server *server, const json_t *result, json_t *params,
                      struct error *error)
{
    AUTO_JSON json_t *answers = json_object();
    const char *key = NULL;
    json_t *request = NULL;
    json_object_foreach (json_object_get(result, "inputRequests"), key, request) {
        const char *method = json_text_at(request, "method");
        json_t *answer = request_answer(server, method, json_object_get(request, "params"));
        if (json_object_set_new(answers, key, answer) < 0)
            return error_set(error, "it needs %.100s, which stile does not offer", method);
    }
    json_t *state = json_object_get(result, "requestState");
    json_object_del(params, "inputResponses");
    json_object_del(params, "requestState");
    json_t *more = json_pack("{sO* sO*}", "inputResponses",
                             json_object_size(answers) ? answers : NULL, "requestState", state);
    return json_object_update_new(params, more) < 0 ? error_no_memory(error) : 0;
}

static int call(struct mcp_server *server, const json_t *tool, json_t *arguments, json_t **result,
                struct error *error)
{
    json_t *name = json_object_get(tool, "name");
    AUTO_JSON json_t *params = json_pack("{sO sO}", "name", name, "arguments", arguments);
    AUTO_JSON json_t *headers = json_pack("{sO}", "Mcp-Name", name);
    if (!params || !headers)
        return error_no_memory(error);
    /* The marks were checked when it was listed, wherever they matter. */
    (void)headers_mirror(json_object_get(tool, "inputSchema"), arguments, headers, error);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        AUTO_JSON json_t *answer = session_request(server, "tools/call", params, headers, error);
        if (!answer)
            return -1;
        if (!json_text_is(answer, "resultType", "input_required")) {
            *result = json_incref(answer);
            return 0;
        }
        if (add_inputs(server, answer, params, error) < 0 ||
            waiter_tick(&server->peer.waiter, error) < 0)
            return -1;
    }
    return error_set(error, "it asked for more input %d times", MOST_ROUNDS);
}

json_t *mcp_call(struct mcp_server *server, const json_t *tool, json_t *arguments,
                 struct mcp_asker asker, struct error *error)
{
    if (require_link(server, error) < 0)
        return NULL;
    struct limit limit = begin(server, true);
    server->asker = asker;
    server->questions = 0;
    json_t *result = NULL;
    conclude(server, limit, call(server, tool, arguments, &result, error), error);
    server->asker = (struct mcp_asker){0};
    return result;
}

void mcp_close(struct mcp_server *server)
{
    disconnect(server);
    json_decref(server->capabilities);
    json_decref(server->tools);
    arena_free(&server->peer.arena);
}
