/* The Responses wire. Nothing is stored at the provider, so each request has all the items. */
#include "model/items.h"
#include "model/lenient.h"
#include "model/wire.h"

#include <stdlib.h>

static json_t *encode_tools(const struct model_request *request)
{
    AUTO_JSON json_t *tools = json_array();
    int failed = 0;
    JSON_EACH (tool, request->tools) {
        json_t *function = json_pack("{ss sb}", "type", "function", "strict", false);
        failed |= json_object_update(function, tool);
        failed |= json_array_append_new(tools, function);
    }
    const char *search = request->web_search;
    if (search && strcmp(search, "disabled") != 0)
        failed |= json_array_append_new(
            tools, json_pack("{ss sb so*}", "type", "web_search", "external_web_access",
                             strcmp(search, "cached") != 0, "indexed_web_access",
                             strcmp(search, "indexed") == 0 ? json_true() : NULL));
    return failed ? NULL : json_incref(tools);
}

static json_t *encode_items(const json_t *items)
{
    AUTO_JSON json_t *input = json_array();
    JSON_EACH (item, items) {
        /* The provider could not look such an item up. */
        bool hollow =
            json_text_is(item, "type", "reasoning") && !*json_text_at(item, "encrypted_content");
        if (!hollow && json_array_append(input, item) < 0)
            return NULL;
    }
    return json_incref(input);
}

static json_t *encode(const struct provider *provider, const struct model_request *request)
{
    AUTO_JSON json_t *body =
        json_pack("{ss so so so sb sb s[s] ss*}", "model", provider->model, "instructions",
                  lenient_string(request->instructions), "input", encode_items(request->items),
                  "tools", encode_tools(request), "stream", true, "store", false, "include",
                  "reasoning.encrypted_content", "prompt_cache_key", request->cache_key);
    int failed = 0;
    if (provider->reasoning_effort)
        failed |= json_object_set_new(body, "reasoning",
                                      json_pack("{ss}", "effort", provider->reasoning_effort));
    if (request->schema)
        failed |= json_object_set_new(body, "text",
                                      json_pack("{s{ss ss sb sO}}", "format", "type", "json_schema",
                                                "name", "answer", "strict", request->strict,
                                                "schema", request->schema));
    return failed ? NULL : json_incref(body);
}

/* Only functions are offered, but a model may be used to calling apply_patch with bare text. */
static json_t *as_function_call(const json_t *item, json_t *arguments)
{
    char *text = json_dumps(arguments, JSON_COMPACT | JSON_ENCODE_ANY);
    json_t *call =
        item_call(json_text_at(item, "call_id"), json_text_at(item, "name"), text ? text : "");
    free(text);
    return call;
}

static int take_item(struct decoder *decoder, json_t *item, struct error *error)
{
    json_t *arguments = json_object_get(item, "arguments");
    if (item_is_call(item) && !json_is_string(arguments))
        return decoder_add(decoder, as_function_call(item, arguments), error);
    if (json_text_is(item, "type", "custom_tool_call")) {
        AUTO_JSON json_t *wrapped = json_pack("{ss}", "input", json_text_at(item, "input"));
        return decoder_add(decoder, as_function_call(item, wrapped), error);
    }
    /* A message in another role would put words in the user's mouth. */
    bool known = item_is_call(item) || item_is_from(item, "assistant") ||
                 json_text_is(item, "type", "reasoning") ||
                 json_text_is(item, "type", "web_search_call");
    return known ? decoder_add(decoder, json_incref(item), error) : 0;
}

static int complete(struct decoder *decoder, const json_t *response, struct error *error)
{
    const json_t *usage = json_object_get(response, "usage");
    decoder->reply.usage = usage_read(usage, "input_tokens", "output_tokens");
    decoder->complete = decoder->ended = true;
    if (decoder->reply.items)
        return 0;
    JSON_EACH (item, json_object_get(response, "output"))
        if (take_item(decoder, item, error) < 0)
            return -1;
    return 0;
}

static int decode(struct decoder *decoder, json_t *event, struct error *error)
{
    const char *type = json_text_at(event, "type");
    const json_t *response = json_object_get(event, "response");
    const json_t *problem = json_object_get(event, "error");
    if (strcmp(type, "response.output_text.delta") == 0)
        decoder_show(decoder, json_text_at(event, "delta"));
    if (strcmp(type, "response.output_item.done") == 0)
        return take_item(decoder, json_object_get(event, "item"), error);
    if (strcmp(type, "response.completed") == 0)
        return complete(decoder, response, error);
    if (strcmp(type, "response.failed") == 0)
        return decoder_fail(decoder, json_object_get(response, "error"), 0, error);
    if (strcmp(type, "response.incomplete") == 0)
        return error_set(error, "the reply was cut short: %.100s",
                         json_text_at(json_object_get(response, "incomplete_details"), "reason"));
    if (strcmp(type, "error") == 0 || (!*type && problem))
        return decoder_fail(decoder, problem ? problem : event, 0, error);
    return 0;
}

const struct wire responses_wire = {"/responses", true, encode, decode, NULL};
