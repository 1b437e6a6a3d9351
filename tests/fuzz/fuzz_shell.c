#include "fuzz.h"

#include "approval/destructive.h"
#include "approval/typing.h"
#include "approval/unwrap.h"

#include <string.h>

/* In a script that counts as understood, what the shell would act on stands only in quotes. */
static void require_plain(const char *text)
{
    char quote = 0;
    for (; *text; text++) {
        if (quote == '"' && *text == '\\' && text[1])
            text++;
        else if (quote && *text == quote)
            quote = 0;
        else if (quote)
            REQUIRE(quote == '\'' || !strchr("$`", *text));
        else if (strchr("'\"", *text))
            quote = *text;
        else
            REQUIRE(!strchr("$`()<>*?[]{}~#!", *text));
    }
    REQUIRE(!quote);
}

/* The line that is yet to end does not depend on the pieces in which it was typed. */
static void require_same_line(const char *keys)
{
    AUTO_BUFFER struct buffer whole = {0};
    AUTO_BUFFER struct buffer single = {0};
    typing_add(&whole, keys);
    typing_drop_entered(&whole);
    for (; *keys; keys++) {
        typing_add(&single, (char[]){*keys, '\0'});
        typing_drop_entered(&single);
    }
    REQUIRE(strcmp(buffer_text(&whole), buffer_text(&single)) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = input_text(data, size);
    struct arena arena = {0};
    struct script script = {0};
    struct error error;
    if (unwrap_command(&arena, (const char *[]){"sh", "-c", text, NULL}, &script, &error) == 0) {
        if (!script.is_opaque)
            require_plain(text);
        VECTOR_EACH (command, &script.commands) {
            REQUIRE((*command)->words.count > 0);
            destructive_act((*command)->words.items[0], &(*command)->words);
        }
    }
    require_same_line(text);
    string_list words = {0};
    shell_words(&arena, text, &words, &error);
    arena_free(&arena);
    free(text);
    return 0;
}
