/* A packet from stile: an event that is accepted has all that stile.h promises. */
#include "fuzz.h"
#include "library/event.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct stile_event event;
    int status = 0;
    char *packet = input_text(data, size);
    if (event_parse(&arena, packet, &event, &status) > 0) {
        size_t used = strlen(event.operation) + strlen(event.target) + strlen(event.program) +
                      strlen(event.message);
        for (const char *const *flag = event.remedy; *flag; flag++)
            used += strlen(*flag);
        REQUIRE(used < size && event.kind <= STILE_EVENT_ENDED);
        REQUIRE(event.kind == STILE_EVENT_ENDED ? status >= -1 && status <= 255 : status == 0);
    }
    free(packet);
    arena_free(&arena);
    return 0;
}
