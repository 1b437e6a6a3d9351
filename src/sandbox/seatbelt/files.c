/* The rules on files. They are written from the top down, so the deepest is the last to match. */
#include "base/path.h"
#include "base/words.h"
#include "policy/git_names.h"
#include "sandbox/seatbelt/draft.h"

#include <string.h>

/* A hard link would let a file be written under another name. */
#define WRITING "file-write* file-link"

enum {
    ALTERNATIVES_LIMIT = 200 /* bytes in one expression, which leaves room for the path */
};

const char missing_secret_origin[] = "the table of secrets";
const char future_root_origin[] = "a protected name";

/* What holds from a path down to the next rules. */
struct region {
    bool reads, writes;
    const char *git; /* the folder whose names are open, or NULL */
};

static struct region region_at(const rule_set *rules, const char *path)
{
    enum access access = rules_decide(rules, path).access;
    const struct rule *git = rules_git_around(rules, path);
    return (struct region){access >= ACCESS_READ, access == ACCESS_WRITE, git ? git->path : NULL};
}

static struct region region_above(const rule_set *rules, const char *path)
{
    char parent[PATH_MAX];
    path_copy(parent, path);
    return path_to_parent(parent) ? region_at(rules, parent) : (struct region){0};
}

static bool opens_other_names(struct region here, struct region above)
{
    return !here.git != !above.git || (here.git && strcmp(here.git, above.git) != 0);
}

static bool takes_writing(struct region here, struct region above)
{
    return !here.writes && (above.writes || (above.git && opens_other_names(here, above)));
}

static void add_glob(struct buffer *expression, const char *glob)
{
    buffer_add_text(expression, expression->length ? "|" : "");
    for (; *glob; glob++) {
        const char *special = *glob == '*' ? "[^/]*" : *glob == '?' ? "[^/]" : "[.]";
        if (strchr("*?.", *glob))
            buffer_add_text(expression, special);
        else
            buffer_add(expression, glob, 1);
    }
}

static void add_git_names(struct draft *draft, const char *folder, const char *globs,
                          const char *ending)
{
    while (*globs) {
        AUTO_BUFFER struct buffer names = {0};
        for (char glob[WORD_SIZE]; names.length < ALTERNATIVES_LIMIT && words_next(&globs, glob);)
            add_glob(&names, glob);
        draft->text.failed |= names.failed;
        DRAFT(draft, "\n    (regex (string-append %s \"(%s)%s\"))", folder, buffer_text(&names),
              ending);
    }
}

/* A folder that also holds closed names stays closed, since one could be moved there whole. */
static void open_git_names(struct draft *draft, const char *path, const char *git)
{
    const char *folder = draft_pattern(draft, git, "/");
    DRAFT(draft,
          "(allow " WRITING " (require-all (subpath %s)\n"
          "  (require-any (vnode-type REGULAR-FILE) (vnode-type DIRECTORY))\n  (require-any",
          draft_parameter(draft, path));
    add_git_names(draft, folder, git_data_files, "([.]lock)?$");
    add_git_names(draft, folder, git_data_trees, "(/|$)");
    DRAFT(draft, ")))\n");
}

static void deny(struct draft *draft, const struct rule *rule, bool reading, bool writing)
{
    DRAFT(draft, "(deny%s%s (subpath %s)", reading ? " file-read*" : "", writing ? " " WRITING : "",
          draft_parameter(draft, rule->path));
    /* Expressions are slow to compile, and no command chooses how these two are spelled. */
    if (!(rule->flags & RULE_GLOB) && rule->origin != missing_secret_origin)
        DRAFT(draft, " (regex %s)", draft_spellings(draft, rule->path, "(/|$)"));
    DRAFT(draft, ")\n");
}

static void enter_region(struct draft *draft, const rule_set *rules, const struct rule *rule)
{
    struct region here = region_at(rules, rule->path);
    struct region above = region_above(rules, rule->path);
    bool gives_reading = here.reads && !above.reads;
    bool gives_writing = here.writes && !above.writes;
    if ((above.reads && !here.reads) || takes_writing(here, above))
        deny(draft, rule, above.reads && !here.reads, takes_writing(here, above));
    if (gives_reading || gives_writing)
        DRAFT(draft, "(allow%s%s (subpath %s))\n", gives_reading ? " file-read*" : "",
              gives_writing ? " " WRITING : "", draft_parameter(draft, rule->path));
    if (here.git && opens_other_names(here, above))
        open_git_names(draft, rule->path, here.git);
    /* Programs look at each folder on the way to a path. */
    char parent[PATH_MAX];
    path_copy(parent, rule->path);
    while (gives_reading && path_to_parent(parent) && !region_at(rules, parent).reads)
        DRAFT(draft, "(allow file-read-metadata (literal %s))\n", draft_parameter(draft, parent));
}

void draft_files(struct draft *draft, const rule_set *rules)
{
    DRAFT(draft, "\n; Files\n(deny file-link)\n");
    VECTOR_EACH (rule, rules)
        if (rule == rules->items || strcmp(rule[-1].path, rule->path) != 0)
            enter_region(draft, rules, rule);
}

static void keep(struct draft *draft, const char *path)
{
    DRAFT(draft, "(deny file-write-unlink (literal %s))\n", draft_parameter(draft, path));
}

void draft_pins(struct draft *draft, const rule_set *rules, rule_set *pinned)
{
    DRAFT(draft, "\n; A rename or a copy of a folder would take files out from under their rule.\n"
                 "(deny file-clone (vnode-type DIRECTORY))\n");
    VECTOR_EACH (rule, rules) {
        struct region here = region_at(rules, rule->path);
        struct region above = region_above(rules, rule->path);
        char refs[PATH_MAX];
        if (takes_writing(here, above) && rule->origin != future_root_origin)
            draft_pin_parents(draft, rules, rule->path, pinned);
        if (rule->kind == RULE_GIT && here.git && path_join(refs, rule->path, "refs"))
            keep(draft, refs);
        if (rule->kind != RULE_WRITE || !here.writes || above.writes)
            continue;
        if (rule->flags & RULE_BY_NAME)
            DRAFT(draft,
                  "(deny file-write-create (require-all (literal %s) (vnode-type SYMLINK)))\n",
                  draft_parameter(draft, rule->path));
        else
            keep(draft, rule->path);
    }
    VECTOR_EACH (folder, pinned) {
        const char *exactly = draft_parameter(draft, folder->path);
        DRAFT(draft, "(deny file-write-unlink file-write-create (literal %s) (regex %s))\n",
              exactly, draft_spellings(draft, folder->path, "$"));
    }
}
