#include "rpc/message.h"

#include "base/buffer.h"

static int invalid(struct rpc_message *message, const char *fault, struct error *error)
{
    message->code = RPC_INVALID_REQUEST;
    return error_set(error, "not a JSON-RPC message: %s", fault);
}

static int read_call(struct rpc_message *message, struct error *error)
{
    json_t *params = json_object_get(message->json, "params");
    message->kind = json_object_get(message->json, "id") ? RPC_REQUEST : RPC_NOTIFICATION;
    message->method = json_string_value(json_object_get(message->json, "method"));
    message->params = json_is_object(params) ? params : NULL;
    if (!message->method)
        return invalid(message, "the method must be a string", error);
    if (message->kind == RPC_REQUEST && !message->id)
        return invalid(message, "the id must be a string or an integer", error);
    if (params && !message->params && !json_is_null(params))
        return invalid(message, "the parameters must be an object", error);
    return 0;
}

static int read_response(struct rpc_message *message, struct error *error)
{
    json_t *failure = json_object_get(message->json, "error");
    if (json_is_object(failure)) {
        message->kind = RPC_ERROR;
        message->code = json_integer_value(json_object_get(failure, "code"));
        message->text = json_text_at(failure, "message");
        message->data = json_object_get(failure, "data");
        return 0;
    }
    message->kind = RPC_RESULT;
    message->result = json_object_get(message->json, "result");
    if (!json_is_object(message->result))
        return invalid(message, "it needs a method, or an object as its result or error", error);
    return message->id ? 0 : invalid(message, "a result needs an id", error);
}

int rpc_adopt(json_t *json, struct rpc_message *message, struct error *error)
{
    json_t *id = json_object_get(json, "id");
    *message = (struct rpc_message){
        .json = json,
        .id = json_is_string(id) || json_is_integer(id) ? id : NULL,
    };
    if (json_is_array(json))
        return invalid(message, "batches are not supported", error);
    if (!json_text_is(json, "jsonrpc", "2.0"))
        return invalid(message, "it must be an object with \"jsonrpc\": \"2.0\"", error);
    return json_object_get(json, "method") ? read_call(message, error)
                                           : read_response(message, error);
}

int rpc_parse(const char *text, size_t length, struct rpc_message *message, struct error *error)
{
    json_error_t problem;
    json_t *json = json_loadb(text, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem);
    if (json)
        return rpc_adopt(json, message, error);
    *message = (struct rpc_message){.code = RPC_PARSE_ERROR};
    if (json_error_code(&problem) == json_error_null_character)
        return error_set(error, "a string holds a NUL character");
    return error_set(error, "not JSON: %s, at byte %d", problem.text, problem.position);
}

void rpc_release(struct rpc_message *message)
{
    json_decref(message->json);
    *message = (struct rpc_message){0};
}

json_t *rpc_request(json_t *id, const char *method, json_t *params)
{
    return json_pack("{ss sO* ss so*}", "jsonrpc", "2.0", "id", id, "method", method, "params",
                     params);
}

json_t *rpc_notification(const char *method, json_t *params)
{
    return rpc_request(NULL, method, params);
}

json_t *rpc_result(json_t *id, json_t *result)
{
    return json_pack("{ss sO so}", "jsonrpc", "2.0", "id", id, "result", result);
}

json_t *rpc_error(json_t *id, enum rpc_code code, const char *text, json_t *data)
{
    AUTO_BUFFER struct buffer valid = {0};
    buffer_add_repaired(&valid, text, strlen(text));
    return json_pack("{ss sO? s{si ss so*}}", "jsonrpc", "2.0", "id", id, "error", "code", code,
                     "message", buffer_text(&valid), "data", data);
}
