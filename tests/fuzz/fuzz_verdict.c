#include "fuzz.h"

#include "review/verdict.h"

/* Nothing that follows a denial turns it into an allow. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = input_text(data, size);
    struct arena arena = {0};
    struct verdict verdict;
    struct error error;
    if (verdict_parse(&arena, text, &verdict, &error) == 0)
        REQUIRE(verdict.rationale[0]);
    else
        REQUIRE(!verdict.allows);
    verdict_parse(&arena, arena_printf(&arena, "{\"outcome\":\"deny\"}%s", text), &verdict, &error);
    REQUIRE(!verdict.allows);
    arena_free(&arena);
    free(text);
    return 0;
}
