/* stile execpolicy check: which rules of the named files match a command, in Codex's format. */
#include "approval/match.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/message.h"

#include <stdlib.h>
#include <unistd.h>

struct inquiry {
    struct rulebook book;
    string_list words;
    json_t *matches;
    enum stance strictest;
};

static const char *stance_name(enum stance stance, char name[WORD_SIZE])
{
    return words_at(STANCE_NAMES, (size_t)(stance - STANCE_ALLOW), name);
}

static json_t *describe(const struct inquiry *inquiry, const struct prefix_rule *rule,
                        const char *program, const char *resolved)
{
    json_t *prefix = json_array();
    for (size_t i = 0; i < rule->pattern.count; i++)
        json_array_append_new(prefix, json_string(i ? inquiry->words.items[i] : program));
    char name[WORD_SIZE];
    return json_pack("{s:{s:o, s:s, s:o*, s:s*}}", "prefixRuleMatch", "matchedPrefix", prefix,
                     "decision", stance_name(rule->stance, name), "resolvedProgram",
                     resolved ? json_text(resolved) : NULL, "justification", rule->justification);
}

static int collect(struct inquiry *inquiry, const char *program, const char *resolved,
                   struct error *error)
{
    VECTOR_EACH (rule, &inquiry->book.rules)
        for (size_t i = match_count(rule, program, &inquiry->words); i > 0; i--) {
            if (json_array_append_new(inquiry->matches, describe(inquiry, rule, program, resolved)))
                return error_no_memory(error);
            if (rule->stance > inquiry->strictest)
                inquiry->strictest = rule->stance;
        }
    return 0;
}

static int collect_by_name(struct inquiry *inquiry, struct error *error)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    if (!getcwd(folder, sizeof folder))
        return error_errno(error, "cannot find the working folder");
    const char *name = match_name_of(&inquiry->book, folder, inquiry->words.items[0], path);
    return name ? collect(inquiry, name, path, error) : 0;
}

static int check(struct arena *arena, const struct options *options, struct error *error)
{
    AUTO_JSON json_t *matches = json_array();
    struct inquiry inquiry = {
        .words = {(const char **)options->operands.items, options->operands.count, 0},
        .matches = matches,
    };
    VECTOR_EACH (file, &options->rule_files)
        if (rulebook_read_file(arena, *file, &inquiry.book, error) < 0)
            return -1;
    if (collect(&inquiry, inquiry.words.items[0], NULL, error) < 0 ||
        (!inquiry.strictest && options->resolve_executables &&
         collect_by_name(&inquiry, error) < 0))
        return -1;
    char name[WORD_SIZE];
    AUTO_JSON json_t *report =
        json_pack("{s:O, s:s*}", "matchedRules", matches, "decision",
                  inquiry.strictest ? stance_name(inquiry.strictest, name) : NULL);
    if (!report)
        return error_no_memory(error);
    (void)json_dumpf(report, stdout, options->pretty ? JSON_INDENT(2) : JSON_COMPACT);
    (void)putchar('\n');
    return EXIT_SUCCESS;
}

/* No program runs, so a failure has no need of EXIT_NOT_RUN. */
int run_execpolicy_check(struct arena *arena, const struct options *options, struct error *error)
{
    if (!options->rule_files.count) {
        message("name the rules to check against: stile execpolicy check --rules FILE COMMAND");
        return EXIT_USAGE;
    }
    if (check(arena, options, error) == 0)
        return EXIT_SUCCESS;
    message("%s", error->message);
    return EXIT_FAILURE;
}
