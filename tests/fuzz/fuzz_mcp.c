#include "fuzz.h"

#include "mcp/form.h"
#include "mcp/headers.h"
#include "mcp/link.h"
#include "mcp/oauth/web.h"
#include "mcp/tool.h"

/* No argument breaks out of its header. */
static void mirror(struct arena *arena, const json_t *result)
{
    AUTO_JSON json_t *headers = json_object();
    headers_mirror(json_object_get(result, "inputSchema"), result, headers, &(struct error){0});
    const char *name = NULL;
    json_t *value = NULL;
    string_list lines = {0};
    json_object_foreach (headers, name, value)
        REQUIRE(headers_add_encoded(arena, &lines, name, json_string_value(value)));
    VECTOR_EACH (line, &lines)
        REQUIRE(!strpbrk(*line, "\r\n"));
}

static void fill(const json_t *schema, const char *line)
{
    const char *name = NULL;
    json_t *field = NULL;
    json_object_foreach (form_is_supported(schema) ? json_object_get(schema, "properties") : NULL,
                         name, field)
        json_decref(form_parse(field, line, &(struct error){0}));
}

/* The input stands for all that a server sends: a challenge, a tool, a form and a result. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = input_text(data, size);
    struct mcp_peer peer = {0};
    AUTO_BUFFER struct buffer output = {0};
    scopes_add(&output, challenge_parameter(&peer.arena, text, "scope"));
    AUTO_MESSAGE struct rpc_message message;
    if (peer_decode(&peer, (const char *)data, size, &message, &(struct error){0}) > 0) {
        json_decref(tool_definition(message.result, "name"));
        tool_write_result(message.result, &output);
        mirror(&peer.arena, message.result);
        fill(json_object_get(message.result, "inputSchema"), json_text_at(message.result, "a"));
    }
    arena_free(&peer.arena);
    free(text);
    return 0;
}
