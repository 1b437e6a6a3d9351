#include "mcp/tool.h"

#include "base/words.h"
#include "state/record.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    HASH_DIGITS = 8
};

void tool_name(char name[TOOL_NAME_SIZE], const char *server, const char *tool, const json_t *taken)
{
    int length = snprintf(name, TOOL_NAME_SIZE, "mcp__%s__%s", server, tool);
    for (char *next = name; *next; next++)
        if (!word_is_plain((char[]){*next, '\0'}, ""))
            *next = '_';
    char *end = name + strnlen(name, TOOL_NAME_SIZE - 1 - 1 - HASH_DIGITS);
    AUTO_BUFFER struct buffer whole = {0};
    buffer_printf(&whole, "%s\n%s", server, tool);
    for (bool fits = length < TOOL_NAME_SIZE;
         (!fits || json_object_get(taken, name)) && !whole.failed; fits = true) {
        (void)snprintf(end, 1 + HASH_DIGITS + 1, "_%s",
                       record_name(whole.bytes).text + sizeof(struct record_name) - 1 -
                           HASH_DIGITS);
        buffer_add_text(&whole, "+");
    }
}

json_t *tool_definition(const json_t *tool, const char *name)
{
    /* Providers refuse a whole request for a schema that lacks these. */
    AUTO_JSON json_t *schema = json_pack("{ss s{}}", "type", "object", "properties");
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (json_object_get(tool, "inputSchema"), key, member)
        if (!json_is_null(member) && json_object_set(schema, key, member) < 0)
            return NULL;
    return json_pack("{ss ss sO}", "name", name, "description", json_text_at(tool, "description"),
                     "parameters", schema);
}

struct tool_hints tool_hints_of(const json_t *tool)
{
    const json_t *hints = json_object_get(tool, "annotations");
    return (struct tool_hints){
        .read_only = json_is_true(json_object_get(hints, "readOnlyHint")),
        .destructive = json_is_true(json_object_get(hints, "destructiveHint")),
        .additive = json_is_false(json_object_get(hints, "destructiveHint")),
        .closed_world = json_is_false(json_object_get(hints, "openWorldHint")),
    };
}

static void write_part(const json_t *part, struct buffer *text)
{
    const json_t *resource = json_object_get(part, "resource");
    if (json_text_is(part, "type", "text"))
        buffer_add_text(text, json_text_at(part, "text"));
    else if (json_text_is(part, "type", "resource_link"))
        buffer_printf(text, "[link to %s: %s]", json_text_at(part, "name"),
                      json_text_at(part, "uri"));
    else if (json_object_get(resource, "text"))
        buffer_printf(text, "[%s]\n%s", json_text_at(resource, "uri"),
                      json_text_at(resource, "text"));
    else
        buffer_printf(text, "[left out: %s of type %s]", json_text_at(part, "type"),
                      json_text_at(resource ? resource : part, "mimeType"));
}

static bool repeats(const json_t *part, const json_t *structured)
{
    const char *text = json_text_at(part, "text");
    AUTO_JSON json_t *parsed = json_loads(text, JSON_DECODE_ANY, NULL);
    /* A plain string is often wrapped so. */
    return json_equal(parsed, structured) ||
           (json_object_size(structured) == 1 && *text && json_text_is(structured, "result", text));
}

void tool_write_result(const json_t *result, struct buffer *text)
{
    const json_t *structured = json_object_get(result, "structuredContent");
    structured = json_is_null(structured) ? NULL : structured;
    const char *separator = "";
    JSON_EACH (part, json_object_get(result, "content")) {
        buffer_add_text(text, separator);
        write_part(part, text);
        separator = "\n";
        if (structured && repeats(part, structured))
            structured = NULL;
    }
    char *dumped = structured ? json_dumps(structured, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    if (dumped)
        buffer_printf(text, "%s%s", separator, dumped);
    free(dumped);
}
