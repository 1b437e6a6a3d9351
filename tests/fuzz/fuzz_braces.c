#include "fuzz.h"

#include "policy/pattern.h"
#include "sandbox/braces.h"

static void require_unchanged(struct arena *arena, const char *pattern)
{
    string_list patterns = {0};
    struct error error;
    REQUIRE(pattern && braces_expand(arena, pattern, &patterns, &error) == 0);
    REQUIRE(patterns.count == 1 && strcmp(patterns.items[0], pattern) == 0);
}

/* Expanding leaves no group behind, and finds none in escaped text. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *pattern = input_text(data, size);
    struct arena arena = {0};
    string_list patterns = {0};
    struct error error;
    if (braces_expand(&arena, pattern, &patterns, &error) == 0) {
        REQUIRE(patterns.count >= 1 && patterns.count <= BRACES_LIMIT);
        VECTOR_EACH (expanded, &patterns)
            require_unchanged(&arena, *expanded);
    }
    if (size < 1000)
        require_unchanged(&arena, glob_escape(&arena, pattern));
    arena_free(&arena);
    free(pattern);
    return 0;
}
