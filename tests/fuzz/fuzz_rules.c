#include "fuzz.h"

#include "approval/rulebook.h"

/* A file is refused with its name and line, or gives rules that are whole. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct rulebook book = {0};
    struct error error;
    const char *text = arena_strndup(&arena, size ? (const char *)data : "", size);
    if (rulebook_parse(&arena, "f", text, size, &book, &error) < 0)
        REQUIRE(strncmp(error.message, "f:", 2) == 0 && strchr("123456789", error.message[2]));
    VECTOR_EACH (rule, &book.rules) {
        REQUIRE(rule->pattern.count > 0 && rule->origin);
        REQUIRE(rule->stance >= STANCE_ALLOW && rule->stance <= STANCE_FORBIDDEN);
        VECTOR_EACH (choices, &rule->pattern)
            REQUIRE(choices->count > 0);
    }
    arena_free(&arena);
    return 0;
}
