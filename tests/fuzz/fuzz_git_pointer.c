#include "fuzz.h"

#include "git/repository.h"

/* A path is all that lies between the prefix and the final line ends. */
static void check(const uint8_t *data, size_t size, const char *prefix)
{
    char *original = input_text(data, size);
    char *text = input_text(data, size);
    const char *path = git_parse_pointer(text, prefix);
    size_t start = strlen(prefix);
    if (strncmp(original, prefix, start) == 0) {
        size_t length = path ? strlen(path) : 0;
        REQUIRE(!path || (length > 0 && !strchr("\r\n", path[length - 1])));
        REQUIRE(!path || strncmp(original + start, path, length) == 0);
        const char *rest = original + start + length;
        REQUIRE(!rest[strspn(rest, "\r\n")]);
    } else {
        REQUIRE(!path);
    }
    free(text);
    free(original);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check(data, size, "gitdir: ");
    check(data, size, "");
    return 0;
}
