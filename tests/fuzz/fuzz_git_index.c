#include "fuzz.h"

#include "git/index.h"
#include "git/leftovers.h"

static bool check_path(const char *path, bool is_submodule, void *context)
{
    (void)is_submodule;
    (void)git_path_is_forged(path);
    REQUIRE(strlen(path) < *(const size_t *)context);
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = malloc(size ? size : 1);
    REQUIRE(path);
    REQUIRE(!git_index_has_entry((const char *)data, size, GIT_SHA1_SIZE, path, check_path, &size));
    free(path);
    return 0;
}
