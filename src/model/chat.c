/* The Chat Completions wire, with the habits of local servers allowed for. */
#include "model/items.h"
#include "model/lenient.h"
#include "model/wire.h"

#include <stdlib.h>

static json_t *last_of(const json_t *array)
{
    return json_array_get(array, json_array_size(array) - 1);
}

static int add_images(json_t *messages, const json_t *item, const char *text)
{
    json_t *parts = json_pack("[{ss ss}]", "type", "text", "text", text);
    int failed = 0;
    JSON_EACH (part, json_object_get(item, "content"))
        if (json_text_is(part, "type", "input_image"))
            failed |= json_array_append_new(parts, json_pack("{ss s{ss}}", "type", "image_url",
                                                             "image_url", "url",
                                                             json_text_at(part, "image_url")));
    return failed | json_object_set_new(last_of(messages), "content", parts);
}

/* Many chat templates take one system message, and then want the roles to alternate. */
static int add_message(json_t *messages, const json_t *item)
{
    const char *role = item_is_from(item, "assistant") ? "assistant" : "user";
    const json_t *last = last_of(messages);
    AUTO_BUFFER struct buffer text = {0};
    if (!json_text_is(last, "role", role) || json_is_array(json_object_get(last, "content"))) {
        if (json_array_append_new(messages, json_pack("{ss}", "role", role)) < 0)
            return -1;
    } else if (*json_text_at(last, "content")) {
        buffer_printf(&text, "%s\n\n", json_text_at(last, "content"));
    }
    item_add_text(item, &text);
    if (text.failed)
        return -1;
    if (json_text_is(last_of(json_object_get(item, "content")), "type", "input_image"))
        return add_images(messages, item, buffer_text(&text));
    return json_object_set_new(last_of(messages), "content", json_string(buffer_text(&text)));
}

static int add_call(json_t *messages, const json_t *item)
{
    if (!json_text_is(last_of(messages), "role", "assistant") &&
        json_array_append_new(messages, json_pack("{ss sn}", "role", "assistant", "content")) < 0)
        return -1;
    json_t *message = last_of(messages);
    if (!json_object_get(message, "tool_calls") &&
        json_object_set_new(message, "tool_calls", json_array()) < 0)
        return -1;
    return json_array_append_new(json_object_get(message, "tool_calls"),
                                 json_pack("{ss ss s{ss ss}}", "id", json_text_at(item, "call_id"),
                                           "type", "function", "function", "name",
                                           json_text_at(item, "name"), "arguments",
                                           item_sound_arguments(item)));
}

static json_t *encode_messages(const struct model_request *request)
{
    AUTO_JSON json_t *messages =
        json_pack("[{ss so}]", "role", "system", "content", lenient_string(request->instructions));
    int failed = 0;
    JSON_EACH (item, request->items) {
        if (json_text_is(item, "type", "message"))
            failed |= add_message(messages, item);
        else if (item_is_call(item))
            failed |= add_call(messages, item);
        else if (item_is_output(item))
            failed |= json_array_append_new(messages,
                                            json_pack("{ss ss ss}", "role", "tool", "tool_call_id",
                                                      json_text_at(item, "call_id"), "content",
                                                      json_text_at(item, "output")));
    }
    return failed ? NULL : json_incref(messages);
}

static json_t *encode(const struct provider *provider, const struct model_request *request)
{
    AUTO_JSON json_t *body =
        json_pack("{ss so sb s{sb} ss*}", "model", provider->model, "messages",
                  encode_messages(request), "stream", true, "stream_options", "include_usage", true,
                  "reasoning_effort", provider->reasoning_effort);
    int failed = 0;
    if (json_array_size(request->tools) > 0)
        failed |= json_object_set_new(body, "tools", json_array());
    JSON_EACH (tool, request->tools)
        failed |= json_array_append_new(json_object_get(body, "tools"),
                                        json_pack("{ss sO}", "type", "function", "function", tool));
    if (request->schema)
        failed |= json_object_set_new(body, "response_format",
                                      json_pack("{ss s{ss sb sO}}", "type", "json_schema",
                                                "json_schema", "name", "answer", "strict",
                                                request->strict, "schema", request->schema));
    return failed ? NULL : json_incref(body);
}

/* The call that a piece belongs to, or NULL for a new one. Its index or id may be missing, and some
 * servers give every call the index 0. */
static struct partial_call *find_call(struct decoder *decoder, const json_t *piece)
{
    const json_t *index = json_object_get(piece, "index");
    const char *id = json_text_at(piece, "id");
    bool named = *json_text_at(json_object_get(piece, "function"), "name");
    for (size_t i = decoder->call_count; i-- > 0;) {
        struct partial_call *call = &decoder->calls[i];
        if (json_is_integer(index) && json_integer_value(index) != call->index)
            continue;
        if (*id && strcmp(id, buffer_text(&call->id)) == 0)
            return call;
        if (!named || call->name.length == 0 || (!*id && json_is_integer(index)))
            return call;
    }
    return NULL;
}

static int take_piece(struct decoder *decoder, const json_t *piece, struct error *error)
{
    struct partial_call *call = find_call(decoder, piece);
    if (!call) {
        if (decoder->call_count == MOST_REPLY_ITEMS)
            return error_set(error, "the reply has over %d calls", MOST_REPLY_ITEMS);
        if (!decoder->calls && !(decoder->calls = calloc(MOST_REPLY_ITEMS, sizeof *call)))
            return error_no_memory(error);
        call = &decoder->calls[decoder->call_count++];
        call->index = json_integer_value(json_object_get(piece, "index"));
    }
    const json_t *function = json_object_get(piece, "function");
    const json_t *arguments = json_object_get(function, "arguments");
    if (call->id.length == 0)
        buffer_add_text(&call->id, json_text_at(piece, "id"));
    if (call->name.length == 0)
        buffer_add_text(&call->name, json_text_at(function, "name"));
    char *dumped = json_is_object(arguments) ? json_dumps(arguments, JSON_COMPACT) : NULL;
    buffer_add_text(&call->arguments, dumped ? dumped : json_text_at(function, "arguments"));
    free(dumped);
    return call->id.failed || call->name.failed || call->arguments.failed ? error_no_memory(error)
                                                                          : 0;
}

static int decode(struct decoder *decoder, json_t *event, struct error *error)
{
    const json_t *problem = json_object_get(event, "error");
    if (problem && !json_is_null(problem))
        return decoder_fail(decoder, problem, 0, error);
    const json_t *usage = json_object_get(event, "usage");
    if (json_is_object(usage))
        decoder->reply.usage = usage_read(usage, "prompt_tokens", "completion_tokens");
    const json_t *choice = json_array_get(json_object_get(event, "choices"), 0);
    const json_t *delta = json_object_get(choice, "delta");
    const char *thought = json_text_at(delta, "reasoning_content");
    buffer_add_text(&decoder->reasoning, *thought ? thought : json_text_at(delta, "reasoning"));
    buffer_add_text(&decoder->text, json_text_at(delta, "content"));
    buffer_add_text(&decoder->text, json_text_at(delta, "refusal"));
    decoder_show(decoder, json_text_at(delta, "content"));
    JSON_EACH (piece, json_object_get(delta, "tool_calls"))
        if (take_piece(decoder, piece, error) < 0)
            return -1;
    const char *reason = json_text_at(choice, "finish_reason");
    if (strcmp(reason, "length") == 0 || strcmp(reason, "content_filter") == 0)
        return error_set(error, "the reply was cut short: %s", reason);
    decoder->complete |= *reason != '\0';
    return 0;
}

static int finish(struct decoder *decoder, struct error *error)
{
    if (decoder->text.failed || decoder->reasoning.failed)
        return error_no_memory(error);
    if (decoder->reasoning.length > 0 &&
        decoder_add(decoder,
                    json_pack("{ss s[{ss ss}]}", "type", "reasoning", "summary", "type",
                              "summary_text", "text", decoder->reasoning.bytes),
                    error) < 0)
        return -1;
    if (decoder->text.length > 0 &&
        decoder_add(decoder, item_message("assistant", decoder->text.bytes), error) < 0)
        return -1;
    for (size_t i = 0; i < decoder->call_count; i++) {
        const struct partial_call *call = &decoder->calls[i];
        json_t *item = item_call(buffer_text(&call->id), buffer_text(&call->name),
                                 buffer_text(&call->arguments));
        if (decoder_add(decoder, item, error) < 0)
            return -1;
    }
    return 0;
}

const struct wire chat_wire = {"/chat/completions", false, encode, decode, finish};
