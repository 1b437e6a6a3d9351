#include "fuzz.h"

#include "config/trust_edit.h"

/* An edit that succeeds needs no second one, and can be reversed. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = input_text(data, size);
    struct arena arena = {0};
    struct error error;
    const char *edited = trust_edit(&arena, "file", text, "/p", "trusted", &error);
    if (edited) {
        REQUIRE(trust_edit(&arena, "file", edited, "/p", "trusted", &error) == edited);
        REQUIRE(trust_edit(&arena, "file", edited, "/p", "untrusted", &error));
    }
    arena_free(&arena);
    free(text);
    return 0;
}
