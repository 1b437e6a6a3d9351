#include "cli/reference.h"

#include "base/words.h"
#include "config/keys.h"

#include <string.h>

/* Tables that several keys share are spelled out under the first of them. */
struct printer {
    FILE *stream;
    struct {
        const struct key *members;
        char name[KEY_TEXT_SIZE];
    } seen[WORD_SIZE];
    size_t seen_count;
};

static void print_words(FILE *stream, const char *prefix, const char *words)
{
    for (char word[WORD_SIZE]; words_next(&words, word);)
        (void)fprintf(stream, "`%s%s`%s", prefix, word, *words ? ", " : "");
}

static bool has_summaries(const struct key *members)
{
    for (const struct key *key = members; key && key->names; key++)
        if (key->summary || has_summaries(key->members))
            return true;
    return false;
}

static void print_row(FILE *stream, const struct key *key, const char *prefix, unsigned flags,
                      const char *twin)
{
    (void)fputs("| ", stream);
    print_words(stream, prefix, key->names);
    (void)fprintf(stream, " | %s", key_type_text(key));
    const struct key *values =
        key->types == TAKES_TABLE && key->members->names[0] == '*' ? key->members : key;
    if (values != key && !values->members && !values->choices)
        (void)fprintf(stream, ", each value %s", key_type_text(values));
    if (values->choices) {
        (void)fputs(": ", stream);
        print_words(stream, "", values->choices);
    }
    (void)fputs(" | ", stream);
    if (key->fallback)
        (void)fprintf(stream, "`%s` ", key->fallback);
    (void)fprintf(stream, "|%s%s", key->summary ? " " : "", key->summary ? key->summary : "");
    if (twin)
        (void)fprintf(stream, " Has the keys of `%s`.", twin);
    (void)fprintf(stream, "%s%s%s |\n", flags & KEY_REQUIRED ? " Required." : "",
                  flags & KEY_STILE_ONLY ? " Only in `stile.toml`." : "",
                  flags & KEY_NOT_IN_PROJECT ? " Not in a project." : "");
}

static void print_members(struct printer *printer, const struct key *table, const char *prefix,
                          unsigned inherited)
{
    for (const struct key *key = table->members; key->names; key++) {
        unsigned flags = key->flags | inherited;
        const char *twin = NULL;
        for (size_t i = 0; i < printer->seen_count; i++)
            if (printer->seen[i].members == key->members)
                twin = printer->seen[i].name;
        if (key->summary || twin)
            print_row(printer->stream, key, prefix, flags, twin);
        if (twin || !has_summaries(key->members))
            continue;
        char name[KEY_TEXT_SIZE];
        (void)snprintf(name, sizeof name, "%s%s.", prefix, key->names);
        if (printer->seen_count < ARRAY_LENGTH(printer->seen)) {
            printer->seen[printer->seen_count].members = key->members;
            memcpy(printer->seen[printer->seen_count++].name, name, strlen(name) - 1);
        }
        print_members(printer, key, name, flags & KEY_NOT_IN_PROJECT);
    }
}

void reference_print(FILE *stream)
{
    static const char heading[] = "| Key | Type | Default | Meaning |\n|---|---|---|---|\n";
    struct printer printer = {.stream = stream};
    (void)fprintf(stream, "### config.toml and stile.toml\n\n%s", heading);
    print_members(&printer, &config_file, "", 0);
    (void)fprintf(stream, "\n### requirements.toml\n\n%s", heading);
    print_members(&printer, &requirements_file, "", 0);
}
