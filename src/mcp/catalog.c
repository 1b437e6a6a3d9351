/* The list of a server's tools, without those that are withheld or unfit for a model. */
#include "config/servers.h"
#include "mcp/headers.h"
#include "mcp/request.h"

enum {
    MOST_PAGES = 1000,
    MOST_TOOLS = 1000,
    /* They go to the model with every request. */
    TOOL_LIMIT = 64 << 10,
    CATALOG_LIMIT = 1 << 20,
    DEEPEST_SCHEMA = 64,
};

struct catalog {
    json_t *tools, *names;
    size_t size;
};

static bool is_deeper_than(json_t *json, int depth)
{
    const char *key = NULL;
    json_t *member = NULL;
    bool is_deeper = depth < 0;
    json_object_foreach (json, key, member)
        is_deeper = is_deeper || is_deeper_than(member, depth - 1);
    JSON_EACH (item, json)
        is_deeper = is_deeper || is_deeper_than(item, depth - 1);
    return is_deeper;
}

static int check_tool(const struct mcp_server *server, const struct catalog *catalog, json_t *tool,
                      size_t size, struct error *error)
{
    json_t *schema = json_object_get(tool, "inputSchema");
    if (json_object_get(catalog->names, json_text_at(tool, "name")))
        return error_set(error, "it is listed twice");
    if (size > TOOL_LIMIT || is_deeper_than(schema, DEEPEST_SCHEMA))
        return error_set(error, "its definition is over %d KiB, or %d levels deep",
                         TOOL_LIMIT >> 10, DEEPEST_SCHEMA);
    if ((schema && !json_is_object(schema)) ||
        (json_object_get(schema, "type") && !json_text_is(schema, "type", "object")))
        return error_set(error, "its input schema is not that of an object");
    bool mirrors = peer_is_stateless(&server->peer) && value_get(server->peer.table, "url");
    return mirrors ? headers_mirror(schema, NULL, NULL, error) : 0;
}

static int add_tool(struct mcp_server *server, struct catalog *catalog, json_t *tool,
                    struct error *error)
{
    const char *name = json_text_at(tool, "name");
    if (!server_offers_tool(server->peer.table, name))
        return 0;
    size_t size = json_dumpb(tool, NULL, 0, JSON_COMPACT);
    if (!*name || check_tool(server, catalog, tool, size, error) < 0) {
        peer_notice(&server->peer, "the tool \"%.100s\" is left out, as %s", name,
                    *name ? error->message : "it has no name");
        return 0;
    }
    if ((catalog->size += size) > CATALOG_LIMIT || json_array_size(catalog->tools) == MOST_TOOLS)
        return error_set(error,
                         "it has over %d tools, or %d MiB of them; choose some with enabled_tools",
                         MOST_TOOLS, CATALOG_LIMIT >> 20);
    return json_array_append(catalog->tools, tool) < 0 ||
                   json_object_set_new(catalog->names, name, json_true()) < 0
               ? error_no_memory(error)
               : 0;
}

static int fetch_pages(struct mcp_server *server, struct catalog *catalog, struct error *error)
{
    AUTO_JSON json_t *cursor = NULL;
    for (int count = 0; count < MOST_PAGES; count++) {
        AUTO_JSON json_t *params = json_pack("{sO*}", "cursor", cursor);
        AUTO_JSON json_t *page = session_request(server, "tools/list", params, NULL, error);
        /* Some have tools, and don't declare that. */
        if (!page)
            return error->code == MCP_REFUSED && !json_object_get(server->capabilities, "tools")
                       ? 0
                       : -1;
        if (!json_is_array(json_object_get(page, "tools")) &&
            json_object_get(server->capabilities, "tools"))
            return error_set(error, "its answer to tools/list has no tools");
        JSON_EACH (tool, json_object_get(page, "tools"))
            if (add_tool(server, catalog, tool, error) < 0)
                return -1;
        json_t *next = json_object_get(page, "nextCursor");
        if (!*json_text_at(page, "nextCursor"))
            return 0;
        if (json_equal(next, cursor))
            break;
        json_decref(cursor);
        cursor = json_incref(next);
    }
    return error_set(error, "its list of tools has no end");
}

int catalog_fetch(struct mcp_server *server, struct error *error)
{
    AUTO_JSON json_t *tools = json_array();
    AUTO_JSON json_t *names = json_object();
    server->tools_changed = false;
    if (fetch_pages(server, &(struct catalog){tools, names, 0}, error) < 0)
        return -1;
    json_decref(server->tools);
    server->tools = json_incref(tools);
    server->peer.stage = MCP_LISTED;
    return 0;
}
