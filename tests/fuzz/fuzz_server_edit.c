#include "fuzz.h"

#include "config/server_edit.h"

/* Whatever the file, a server that was added can be removed again. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = input_text(data, size);
    struct arena arena = {0};
    struct error error;
    const struct value *removed = NULL;
    const char *line = "command = 'x'";
    const char *without = server_edit_remove(&arena, "f", text, "a", &removed, &error);
    const char *with =
        without ? server_edit_add(&arena, "f", without, "a", &(string_list){&line, 1, 1}, &error)
                : NULL;
    if (with)
        REQUIRE(server_edit_remove(&arena, "f", with, "a", &removed, &error) && removed);
    arena_free(&arena);
    free(text);
    return 0;
}
