/* Fills in a manual page from stile's own tables: make_manual TEMPLATE > PAGE.
 * A line such as "@options boundary" stands for a list. */
#include "base/words.h"
#include "cli/option_table.h"
#include "cli/reference.h"

#include <stdlib.h>
#include <string.h>

/* What is between backticks becomes bold. */
static void print_text(const char *text)
{
    for (bool is_bold = false; *text; text++) {
        const char *escapes[] = {"\\-", "\\e", "\\(aq", "\\(dq", "\\(ti", "\\&."};
        static const char special[] = "-\\'\"~.";
        const char *found = strchr(special, *text);
        if (*text == '`') {
            is_bold = !is_bold;
            (void)fputs(is_bold ? "\\fB\\%" : "\\fR", stdout);
        } else if (found) {
            (void)fputs(escapes[found - special], stdout);
        } else {
            putchar(*text);
        }
    }
}

static void print_styled(const char *before, char font, const char *text)
{
    if (!text || !text[0])
        return;
    printf("%s\\f%c", before, font);
    print_text(text);
    (void)fputs("\\fR", stdout);
}

static void print_summary(const char *summary)
{
    putchar('\n');
    print_text(summary);
    putchar('\n');
}

static void print_switches(const struct command *command)
{
    const char *before = ".br\nOptions: ";
    const char *rest = command->switches;
    for (char word[WORD_SIZE]; words_next(&rest, word);) {
        bool is_listed = word[0] != '-';
        OPTION_EACH (option)
            is_listed |= option->summary && strcmp(option_name(option), word) == 0;
        if (is_listed) {
            print_styled(before, word[0] == '-' ? 'B' : 'I', word);
            before = ", ";
        }
    }
    if (command->switches[0])
        putchar('\n');
}

static void print_commands(void)
{
    for (const struct command *command = commands; command->name; command++) {
        if (!command->summary)
            continue;
        print_styled(".TP\n", 'B', "stile");
        print_styled(" ", 'B', command->name);
        print_styled(" ", 'R', command->operands);
        print_summary(command->summary);
        print_switches(command);
    }
}

static void print_options(int group)
{
    OPTION_EACH (option) {
        if (!option->summary || (int)option->group != group)
            continue;
        const char *before = ".TP\n";
        const char *rest = option->names;
        for (char name[WORD_SIZE]; words_next(&rest, name); before = ", ")
            print_styled(before, 'B', name);
        print_styled(" ", 'I', option->argument);
        print_summary(option->summary);
    }
}

/* `row` is "| names | type | default | meaning |". */
static void print_key(char *row)
{
    const char *labels[] = {".TP\n", "\nTakes ", ". Default: ", ".\n.br\n"};
    strsep(&row, "|");
    for (size_t i = 0; i < ARRAY_LENGTH(labels); i++) {
        char *cell = strsep(&row, "|");
        if (strlen(cell) < sizeof "  ")
            continue;
        cell[strlen(cell) - 1] = '\0';
        (void)fputs(labels[i], stdout);
        print_text(cell + 1);
    }
    putchar('\n');
}

static bool print_keys(void)
{
    char *reference = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&reference, &size);
    if (!stream)
        return false;
    reference_print(stream);
    bool is_whole = fclose(stream) == 0;
    for (char *rest = reference, *line = NULL; (line = strsep(&rest, "\n"));) {
        if (line[0] == '#')
            printf(".SS%s\n", line + strspn(line, "#"));
        else if (strncmp(line, "| `", strlen("| `")) == 0)
            print_key(line);
    }
    free(reference);
    return is_whole;
}

static bool print_list(const char *words)
{
    char word[WORD_SIZE];
    int group = words_index(GROUP_NAMES, words_at(words, 1, word));
    if (words_index(words, "@options") == 0 && group >= 0)
        print_options(group);
    else if (strcmp(words, "@commands") == 0)
        print_commands();
    else
        return strcmp(words, "@keys") == 0 && print_keys();
    return true;
}

int main(int argc, char **argv)
{
    FILE *template = argc == 2 ? fopen(argv[1], "re") : NULL;
    if (!template) {
        (void)fputs("usage: make_manual TEMPLATE > PAGE\n", stderr);
        return EXIT_FAILURE;
    }
    bool is_good = true;
    for (char line[BUFSIZ]; is_good && fgets(line, sizeof line, template);) {
        line[strcspn(line, "\n")] = '\0';
        is_good = line[0] == '@' ? print_list(line) : puts(line) >= 0;
        if (!is_good)
            (void)fprintf(stderr, "%s: cannot print \"%s\"\n", argv[1], line);
    }
    (void)fclose(template);
    return is_good && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
