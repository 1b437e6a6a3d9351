/* What the wires share. */
#include "base/words.h"
#include "model/items.h"
#include "model/lenient.h"
#include "model/wire.h"

#include <stdio.h>
#include <stdlib.h>

#define LASTING_FAILURES                                                                           \
    "insufficient_quota usage_limit_reached usage_not_included invalid_prompt "                    \
    "invalid_request_error invalid_api_key model_not_found"

int decoder_take(struct decoder *decoder, const struct wire *wire, const char *data, size_t length,
                 struct error *error)
{
    if (length == 0)
        return 0;
    if (strcmp(data, "[DONE]") == 0) {
        decoder->ended = true;
        decoder->complete |= wire->finish != NULL;
        return 0;
    }
    AUTO_JSON json_t *event = lenient_parse(data, length, NULL);
    if (event)
        return wire->decode(decoder, event, error);
    /* To skip it could drop a piece from the middle of a command. */
    error_set(error, "the provider sent an event that is not JSON");
    return wait_fail(error, WAIT_BROKEN);
}

int decoder_finish(struct decoder *decoder, const struct wire *wire, struct error *error)
{
    if (!decoder->complete) {
        error_set(error, "the stream ended before the reply did");
        return wait_fail(error, WAIT_BROKEN);
    }
    if (!decoder->reply.items && !(decoder->reply.items = json_array()))
        return error_no_memory(error);
    return wire->finish ? wire->finish(decoder, error) : 0;
}

void decoder_free(struct decoder *decoder)
{
    json_decref(decoder->reply.items);
    buffer_free(&decoder->text);
    buffer_free(&decoder->reasoning);
    for (size_t i = 0; i < decoder->call_count; i++) {
        buffer_free(&decoder->calls[i].id);
        buffer_free(&decoder->calls[i].name);
        buffer_free(&decoder->calls[i].arguments);
    }
    free(decoder->calls);
}

/* Within a stream there is no Retry-After, and the message says "try again in 1.5s". */
static long long wait_named_in(const char *message)
{
    static const char lead[] = "try again in ";
    const char *found = strcasestr(message, lead);
    char *unit = NULL;
    double amount = found ? strtod(found + sizeof lead - 1, &unit) : 0;
    if (!(amount > 0 && amount < 1e6))
        return 0;
    return (long long)(strncmp(unit, "ms", 2) == 0 ? amount : amount * (*unit == 'm' ? 6e4 : 1e3));
}

static bool is_overflow(const json_t *problem, const char *message)
{
    return json_text_is(problem, "code", "context_length_exceeded") ||
           json_text_is(problem, "type", "exceed_context_size_error") ||
           strcasestr(message, "maximum context length") || strcasestr(message, "context window");
}

int decoder_fail(struct decoder *decoder, const json_t *problem, int status, struct error *error)
{
    const char *message =
        json_is_string(problem) ? json_string_value(problem) : json_text_at(problem, "message");
    const char *code = json_text_at(problem, "code");
    error_set(error, "%.1000s", *message ? message : *code ? code : "no reason was given");
    if (status)
        error_wrap(error, "HTTP %d", status);
    if (!decoder->retry_after_ms)
        decoder->retry_after_ms = wait_named_in(message);
    bool passing = status == 0 || status == 408 || status == 429 || status >= 500;
    error->code = 0;
    if (is_overflow(problem, message))
        error->code = MODEL_OVERFLOW;
    else if (passing && !words_contain(LASTING_FAILURES, code) &&
             !words_contain(LASTING_FAILURES, json_text_at(problem, "type")))
        error->code = WAIT_BROKEN;
    return -1;
}

static const json_t *find_call(const json_t *items, const char *call_id)
{
    JSON_EACH (item, items)
        if (item_is_call(item) && json_text_is(item, "call_id", call_id))
            return item;
    return NULL;
}

/* Returns 1 if the call is one that the reply has already. */
static int identify_call(const json_t *items, json_t *call)
{
    const char *call_id = json_text_at(call, "call_id");
    const json_t *earlier = find_call(items, call_id);
    if (earlier && json_text_is(earlier, "name", json_text_at(call, "name")) &&
        json_text_is(earlier, "arguments", json_text_at(call, "arguments")))
        return 1;
    if (*call_id && !earlier)
        return 0;
    char made[sizeof "call_" + 16];
    (void)snprintf(made, sizeof made, "call_%08x%08x", arc4random(), arc4random());
    return json_object_set_new(call, "call_id", json_string(made));
}

int decoder_add(struct decoder *decoder, json_t *item, struct error *error)
{
    AUTO_JSON json_t *owned = item;
    json_t **items = &decoder->reply.items;
    if (json_array_size(*items) == MOST_REPLY_ITEMS)
        return error_set(error, "the reply has over %d parts", MOST_REPLY_ITEMS);
    int known = item_is_call(owned) ? identify_call(*items, owned) : 0;
    if (known > 0)
        return 0;
    /* A provider would refuse every later request that held a call with no name. */
    if (item_is_call(owned) && !*json_text_at(owned, "name"))
        known |= json_object_set_new(owned, "name", json_string("unnamed"));
    if (!*items)
        *items = json_array();
    return known < 0 || json_array_append(*items, owned) < 0 ? error_no_memory(error) : 0;
}

void decoder_show(const struct decoder *decoder, const char *piece)
{
    if (*piece && decoder->listener->text)
        decoder->listener->text(decoder->listener->context, piece);
}
