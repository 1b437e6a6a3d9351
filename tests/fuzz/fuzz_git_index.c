#include "fuzz.h"

#include "git/index.h"

static bool check_path(const char *path, void *context)
{
    REQUIRE(strlen(path) < *(const size_t *)context);
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = malloc(size ? size : 1);
    REQUIRE(path);
    REQUIRE(
        !git_index_has_submodule((const char *)data, size, GIT_SHA1_SIZE, path, check_path, &size));
    free(path);
    return 0;
}
