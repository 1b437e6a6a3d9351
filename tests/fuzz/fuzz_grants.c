/* A record of saved grants: what is accepted accounts for every byte. */
#include "fuzz.h"
#include "state/grants.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct grants grants;
    struct error error;
    const char *text = arena_strndup(&arena, (const char *)data, size);
    if (text && grants_parse(&arena, text, size, &grants, &error) == 0) {
        size_t used = strlen(text) + strlen(grants.root) + 2;
        VECTOR_EACH (grant, &grants.list)
            used += strlen(grant->mode) + strlen(grant->flag) + strlen(grant->value) + 3;
        REQUIRE(used == size);
    }
    arena_free(&arena);
    return 0;
}
