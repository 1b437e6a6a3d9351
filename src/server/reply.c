#include "server/reply.h"

#include "model/lenient.h"
#include "rpc/revision.h"

void send_message(struct server *server, json_t *message)
{
    server->is_broken |= lines_queue(&server->output, message, &server->failure) < 0;
}

json_t *server_identity(void)
{
    return json_pack("{ss ss}", "name", "stile", "version", STILE_VERSION);
}

void reply_result(struct server *server, struct client client, json_t *id, json_t *result)
{
    if (client.is_stateless) {
        AUTO_JSON json_t *usual = json_pack("{ss s{so}}", "resultType", "complete", "_meta",
                                            MCP_META_SERVER, server_identity());
        json_object_update_missing(result, usual);
    }
    send_message(server, rpc_result(id, result));
}

void reply_error(struct server *server, json_t *id, enum rpc_code code, const char *text)
{
    send_message(server, rpc_error(id, code, text, NULL));
}

json_t *tool_result(const char *text, json_t *data, bool failed)
{
    return json_pack("{s[{ss so}] so* sb}", "content", "type", "text", "text", lenient_string(text),
                     "structuredContent", data, "isError", failed);
}

void reply_refusal(struct server *server, struct client client, json_t *id, const char *text)
{
    reply_result(server, client, id, tool_result(text, NULL, true));
}
