#include "agent/servers.h"

#include "agent/consent.h"
#include "agent/tools.h"
#include "mcp/tool.h"
#include "model/lenient.h"

#include <stdlib.h>

struct offer {
    struct mcp_server *server;
    const json_t *tool; /* it lasts until the next update */
};

static const char *name_of(const struct mcp_server *server)
{
    return server->peer.table->key;
}

static int blame(const struct mcp_server *server, struct error *error)
{
    return error_wrap(error, "the MCP server %s", name_of(server));
}

static void warn(struct agent *agent, const struct mcp_server *server, const char *text)
{
    struct error warning;
    error_set(&warning, "%s", text);
    blame(server, &warning);
    agent_warn(agent, warning.message);
}

static json_t *ask(void *context, const json_t *params)
{
    const struct call *call = context;
    const struct offer *offer = call->tool->context;
    struct agent *agent = call->agent;
    struct ruling ruling =
        approval_decide(&agent->current->posture, &(struct action){.kind = ACTION_ELICITATION});
    if (agent->interrupted)
        return json_pack("{ss}", "action", "cancel");
    /* Even under auto-review, only the user has the answers. */
    if (ruling.course == COURSE_ASK && agent->audience.fill)
        return agent->audience.fill(agent->audience.context, name_of(offer->server), params);
    peer_notice(&offer->server->peer, "its question is declined, as %s: %.300s",
                ruling.obstacle ? ruling.obstacle : "nobody is there to ask",
                json_text_at(params, "message"));
    return NULL;
}

static int approve(struct call *call, const struct offer *offer, struct error *error)
{
    struct agent *agent = call->agent;
    const char *name = json_text_at(call->tool->definition, "name");
    const char *tool = json_text_at(offer->tool, "name");
    struct action action = {.kind = ACTION_TOOL,
                            .tool_mode = tool_mode_of(offer->server->peer.table, tool),
                            .hints = tool_hints_of(offer->tool)};
    struct ruling ruling = approval_decide(&agent->current->posture, &action);
    /* A yes was for the tool as it was then. */
    if (ruling.course == COURSE_ASK &&
        json_equal(json_object_get(agent->allowed_tools, name), offer->tool))
        return 0;
    AUTO_JSON json_t *described =
        json_pack("{ss ss ss sO sO* sO*}", "tool", "mcp_tool_call", "server",
                  name_of(offer->server), "tool_name", tool, "arguments", call->arguments,
                  "tool_description", json_object_get(offer->tool, "description"), "annotations",
                  json_object_get(offer->tool, "annotations"));
    char *arguments = json_dumps(call->arguments, 0);
    struct question question = {
        .title = "Call this MCP tool?",
        .subject = arguments ? arena_printf(&call->arena, "%s %s", name, arguments) : NULL,
        .once = "this once",
        .for_conversation =
            action.tool_mode == TOOL_PROMPT ? NULL : "and this tool for the whole conversation",
        .action = described,
    };
    free(arguments);
    if (!question.subject)
        return error_no_memory(error);
    enum consent consent = consent_seek(agent, &ruling, question, error);
    if (consent == CONSENT_CONVERSATION && !agent->allowed_tools)
        agent->allowed_tools = json_object();
    if (consent == CONSENT_CONVERSATION)
        json_object_set(agent->allowed_tools, name, (json_t *)offer->tool);
    return consent == CONSENT_NO ? -1 : 0;
}

static json_t *outcome(const json_t *result, const struct error *error)
{
    if (!result)
        return json_pack("{s{so} ss}", "error", "message", lenient_string(error->message), "status",
                         "failed");
    json_t *content = json_object_get(result, "content");
    return json_pack("{s{so sO?} ss}", "result", "content",
                     json_is_array(content) ? json_incref(content) : json_array(),
                     "structured_content", json_object_get(result, "structuredContent"), "status",
                     json_is_true(json_object_get(result, "isError")) ? "failed" : "completed");
}

static int run(struct call *call, struct error *error)
{
    const struct offer *offer = call->tool->context;
    AUTO_JSON json_t *item =
        json_pack("{ss ss ss sO sn sn ss}", "type", "mcp_tool_call", "server",
                  name_of(offer->server), "tool", json_text_at(offer->tool, "name"), "arguments",
                  call->arguments, "result", "error", "status", "in_progress");
    agent_emit_item(call->agent, "started", item);
    AUTO_JSON json_t *result = NULL;
    if (approve(call, offer, error) == 0 &&
        !(result = mcp_call(offer->server, offer->tool, call->arguments,
                            (struct mcp_asker){ask, call}, error)))
        blame(offer->server, error);
    json_object_update_new(item, outcome(result, error));
    agent_emit_item(call->agent, "completed", item);
    if (json_is_true(json_object_get(result, "isError")))
        buffer_add_text(&call->output, "Error: ");
    tool_write_result(result, &call->output);
    return result ? 0 : -1;
}

static int offer_tools(struct agent *agent, struct error *error)
{
    size_t kept = 0;
    VECTOR_EACH (tool, &agent->tools) {
        if (tool->run == run)
            json_decref(tool->definition);
        else
            agent->tools.items[kept++] = *tool;
    }
    agent->tools.count = kept;
    AUTO_JSON json_t *taken = json_object();
    VECTOR_EACH (server, &agent->servers) {
        JSON_EACH (tool, server->tools) {
            char name[TOOL_NAME_SIZE];
            tool_name(name, name_of(server), json_text_at(tool, "name"), taken);
            struct offer *offer = arena_alloc(&agent->arena, sizeof *offer);
            if (!offer || json_object_set_new(taken, name, json_true()) < 0)
                return error_no_memory(error);
            *offer = (struct offer){server, tool};
            struct tool added = {tool_definition(tool, name), run, offer, false};
            if (tools_add(agent, added, error) < 0)
                return -1;
        }
    }
    return 0;
}

static void pass_notices(struct agent *agent, struct mcp_server *server)
{
    VECTOR_EACH (notice, &server->peer.notices)
        warn(agent, server, *notice);
    server->peer.notices.count = 0;
}

int servers_start(struct agent *agent, struct error *error)
{
    if (fleet_open(&agent->servers, &agent->first->settings, NULL, agent_waiter(agent), error) < 0)
        return -1;
    VECTOR_EACH (server, &agent->servers) {
        pass_notices(agent, server);
        if (server->link)
            continue;
        *error = server->failure;
        if (value_is_true(value_get(server->peer.table, "required")))
            return error_wrap(error, "the required MCP server %s", name_of(server));
        error_wrap(error, "the MCP server %s is left out", name_of(server));
        agent_warn(agent, error->message);
    }
    return offer_tools(agent, error);
}

int servers_update(struct agent *agent, struct error *error)
{
    bool changed = false;
    VECTOR_EACH (server, &agent->servers) {
        mcp_idle(server);
        if (server->link && server->tools_changed) {
            changed = true;
            if (mcp_refresh(server, error) < 0)
                warn(agent, server, error->message);
        }
        pass_notices(agent, server);
    }
    return changed ? offer_tools(agent, error) : 0;
}
