#include "fuzz.h"

#include "git/config.h"

#include <stdio.h>

static void write_quoted(FILE *file, const char *text)
{
    (void)fputc('"', file);
    for (; *text; text++) {
        if (strchr("\"\\\n", *text))
            (void)fputc('\\', file);
        (void)fputc(*text == '\n' ? 'n' : *text, file);
    }
    (void)fputc('"', file);
}

static int write_setting(const struct git_setting *setting, void *file)
{
    REQUIRE(*setting->key && !setting->key[strspn(setting->key, "abcdefghijklmnopqrstuvwxyz"
                                                                "0123456789-")]);
    if (setting->subsection) {
        (void)fprintf(file, "[%s ", setting->section);
        write_quoted(file, setting->subsection);
        (void)fputc(']', file);
    } else if (*setting->section) {
        (void)fprintf(file, "[%s]", setting->section);
    }
    (void)fputs(setting->key, file);
    if (setting->value) {
        (void)fputc('=', file);
        write_quoted(file, setting->value);
    }
    (void)fputc('\n', file);
    return 0;
}

static char *rewrite(const char *text)
{
    char *copy = strdup(text);
    char *written = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&written, &size);
    REQUIRE(copy && file);
    REQUIRE(git_parse_config(copy, write_setting, file) == 0);
    REQUIRE(fclose(file) == 0);
    free(copy);
    return written;
}

/* Settings that are written out in full read back the same. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = input_text(data, size);
    char *once = rewrite(text);
    char *twice = rewrite(once);
    REQUIRE(strcmp(once, twice) == 0);
    free(twice);
    free(once);
    free(text);
    return 0;
}
