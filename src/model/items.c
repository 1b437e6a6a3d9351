#include "model/items.h"

#include "model/lenient.h"

json_t *item_message(const char *role, const char *text)
{
    return json_pack("{ss ss s[{ss so}]}", "type", "message", "role", role, "content", "type",
                     strcmp(role, "assistant") == 0 ? "output_text" : "input_text", "text",
                     lenient_string(text));
}

json_t *item_call(const char *call_id, const char *name, const char *arguments)
{
    return json_pack("{ss ss ss so}", "type", "function_call", "call_id", call_id, "name", name,
                     "arguments", lenient_string(arguments));
}

json_t *item_output(const char *call_id, const char *text)
{
    return json_pack("{ss ss so}", "type", "function_call_output", "call_id", call_id, "output",
                     lenient_string(text));
}

const char *item_sound_arguments(const json_t *call)
{
    const char *text = json_text_at(call, "arguments");
    AUTO_JSON json_t *parsed = json_loads(text, 0, NULL);
    return json_is_object(parsed) ? text : "{}";
}

bool item_is_call(const json_t *item)
{
    return json_text_is(item, "type", "function_call");
}

bool item_is_output(const json_t *item)
{
    return json_text_is(item, "type", "function_call_output");
}

bool item_is_from(const json_t *item, const char *role)
{
    return json_text_is(item, "type", "message") && json_text_is(item, "role", role);
}

void item_add_text(const json_t *item, struct buffer *text)
{
    const json_t *summary = json_object_get(item, "summary");
    const json_t *parts = json_array_size(summary) ? summary : json_object_get(item, "content");
    if (json_is_string(parts))
        buffer_add_text(text, json_string_value(parts));
    JSON_EACH (part, parts) {
        if (part_index > 0 && parts == summary)
            buffer_add_text(text, "\n\n");
        buffer_add_text(text, json_text_at(part, "text"));
        buffer_add_text(text, json_text_at(part, "refusal"));
    }
}

void items_add_answer(const json_t *items, struct buffer *text)
{
    JSON_EACH (item, items) {
        if (!item_is_from(item, "assistant"))
            continue;
        if (text->length > 0)
            buffer_add_text(text, "\n\n");
        item_add_text(item, text);
    }
}
