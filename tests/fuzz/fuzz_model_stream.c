#include "fuzz.h"

#include "model/items.h"
#include "model/sse.h"
#include "model/wire.h"

static void require_sound(json_t *items)
{
    AUTO_JSON json_t *ids = json_object();
    JSON_EACH (item, items) {
        REQUIRE(!item_is_from(item, "user") && !item_is_output(item));
        if (!item_is_call(item))
            continue;
        const char *id = json_text_at(item, "call_id");
        REQUIRE(*id && !json_object_get(ids, id) && *json_text_at(item, "name"));
        REQUIRE(json_object_set_new(ids, id, json_null()) == 0);
    }
    const struct provider provider = {.model = "m"};
    const struct model_request request = {.instructions = "", .items = items};
    AUTO_JSON json_t *one = responses_wire.encode(&provider, &request);
    AUTO_JSON json_t *other = chat_wire.encode(&provider, &request);
    REQUIRE(one && other);
}

/* Returns how many items the reply has, or -1. */
static long decode(const struct wire *wire, const char *bytes, size_t size, size_t piece)
{
    struct sse sse = {0};
    struct decoder decoder = {.listener = &(struct model_listener){0}};
    struct error error;
    int result = 0;
    for (size_t at = 0; at < size && result == 0; at += piece) {
        sse_feed(&sse, bytes + at, size - at < piece ? size - at : piece);
        for (struct sse_event event; result == 0 && sse_next(&sse, &event, &error) == 1;)
            result = decoder_take(&decoder, wire, event.data, event.length, &error);
    }
    long count = -1;
    if (result == 0 && decoder_finish(&decoder, wire, &error) == 0) {
        require_sound(decoder.reply.items);
        count = (long)json_array_size(decoder.reply.items);
    }
    decoder_free(&decoder);
    sse_free(&sse);
    return count;
}

/* However a stream is split, it gives the same reply or none, and a reply can be sent back. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    const struct wire *const wires[] = {&responses_wire, &chat_wire};
    ARRAY_EACH (wire, wires)
        REQUIRE(decode(*wire, bytes, size, size) == decode(*wire, bytes, size, 1 + size % 7));
    return 0;
}
