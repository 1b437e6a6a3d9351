#include "fuzz.h"

#include "agent/thread.h"
#include "model/wire.h"

/* A saved conversation is refused, or else can be sent on either wire. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct thread thread;
    struct error error;
    size_t whole = 0;
    REQUIRE(thread_start(&thread, NULL, "/", &error) == 0);
    if (thread_replay(&thread, (const char *)data, size, &whole, &error) == 0) {
        REQUIRE(whole > 0 && whole <= size && data[whole - 1] == '\n');
        const struct provider provider = {.model = "m"};
        const struct model_request request = {.instructions = "", .items = thread.items};
        AUTO_JSON json_t *one = responses_wire.encode(&provider, &request);
        AUTO_JSON json_t *other = chat_wire.encode(&provider, &request);
        REQUIRE(one && other);
    }
    thread_close(&thread);
    return 0;
}
