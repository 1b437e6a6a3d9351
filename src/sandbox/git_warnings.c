#include "sandbox/git_warnings.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "git/index.h"
#include "git/leftovers.h"
#include "git/repository.h"
#include "sandbox/evict.h"
#include "state/stamp.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE_LIMIT = 1 << 29
};

#define STRATEGY_WARNING                                                                           \
    "a program as merge strategy, which git would run outside the sandbox if you went on; "        \
    "read it first, or use --abort"

static const struct {
    char name[sizeof "rebase-merge/git-rebase-todo"];
    bool (*is_risky)(const char *text, size_t length);
    const char *warning;
} hazards[] = {
    {"rebase-merge/git-rebase-todo", git_todo_has_exec,
     "exec lines, which git rebase --continue would run outside the sandbox; read them first, or "
     "use git rebase --abort"},
    {"rebase-merge/strategy", git_strategy_is_path, STRATEGY_WARNING},
    {"sequencer/opts", git_strategy_is_path, STRATEGY_WARNING},
    {"rebase-apply/apply-opt", git_apply_writes_elsewhere,
     "an option that has git write a file of its choice if you went on; use --abort"},
    {"MERGE_RR", git_rerere_is_pending,
     "files that your next commit copies to where a command can read them; see that git rerere "
     "status lists only your conflicts, or use git rerere clear"},
    {"HEAD", git_head_is_broken,
     "no branch or commit, so git may take other files in the work tree for the repository; "
     "repair it before you run git there"},
};

struct inspection {
    struct arena *arena;
    const char *state;
    const rule_set *rules;
    long long since_ns;
    string_list *staged, *notices;
    const struct checkout *checkout; /* the one at hand */
};

static bool has_changed(const struct inspection *inspection, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && stamp_precedes(inspection->since_ns, &status);
}

static void warn(const struct inspection *inspection, const char *path, bool was_read,
                 const char *warning)
{
    const char *notice = arena_printf(inspection->arena, "the run left %s %s %s", path,
                                      was_read ? "with" : "unreadable, perhaps with", warning);
    if (notice)
        (void)VECTOR_PUSH(inspection->arena, inspection->notices, notice);
}

static void inspect(const struct inspection *inspection, const char *folder)
{
    ARRAY_EACH (hazard, hazards) {
        char path[PATH_MAX];
        if (!path_join(path, folder, hazard->name) || !has_changed(inspection, path))
            continue;
        struct arena scratch = {0};
        size_t length = 0;
        const char *text = read_file(&scratch, AT_FDCWD, path, SIZE_LIMIT, &length);
        if (!text || hazard->is_risky(text, length))
            warn(inspection, path, text, hazard->warning);
        arena_free(&scratch);
    }
}

static bool was_staged(const struct inspection *inspection, const char *top)
{
    VECTOR_EACH (known, inspection->staged)
        if (strcmp(*known, top) == 0)
            return true;
    return false;
}

static bool note_staged(const char *submodule, bool is_submodule, void *context)
{
    const struct inspection *inspection = context;
    char top[PATH_MAX];
    if (!is_submodule)
        return false;
    const char *copy = path_join(top, inspection->checkout->top, submodule)
                           ? arena_strdup(inspection->arena, top)
                           : NULL;
    return !copy || !VECTOR_PUSH(inspection->arena, inspection->staged, copy);
}

/* No command can make a git folder there. */
static bool is_in_modules(const struct checkout *checkout, const char *git_folder)
{
    char modules[PATH_MAX];
    char real[PATH_MAX];
    return path_join(modules, checkout->git_folder, "modules") && realpath(git_folder, real) &&
           path_within(real, modules);
}

/* Being protected proves little: a command can make a repository that passes for the user's. */
static bool is_unguarded(const char *submodule, bool is_submodule, void *context)
{
    const struct inspection *inspection = context;
    char top[PATH_MAX];
    char path[PATH_MAX];
    if (!is_submodule)
        return false;
    if (!submodule[0] || !path_join(top, inspection->checkout->top, submodule) ||
        !path_join(path, top, ".git") ||
        rules_decide(inspection->rules, path).access == ACCESS_WRITE)
        return true;
    if (!git_find_folder(top, path))
        return !was_staged(inspection, top);
    return !is_in_modules(inspection->checkout, path) &&
           (!was_staged(inspection, top) || nested_is_commands(inspection->state, path));
}

static bool is_forged(const char *path, bool is_submodule, void *context)
{
    (void)is_submodule, (void)context;
    return git_path_is_forged(path);
}

/* Whether the test holds for an entry. So it does if the index can't be read. */
static bool search_index(struct inspection *inspection, const char *path, git_entry_test *test,
                         bool *was_read)
{
    struct arena scratch = {0};
    size_t length = 0;
    size_t hash_size = inspection->checkout->has_long_hashes ? GIT_SHA256_SIZE : GIT_SHA1_SIZE;
    const char *index = read_file(&scratch, AT_FDCWD, path, SIZE_LIMIT, &length);
    char *submodule = index ? arena_alloc(&scratch, length + 1) : NULL;
    bool found =
        !submodule || git_index_has_entry(index, length, hash_size, submodule, test, inspection);
    *was_read = submodule;
    arena_free(&scratch);
    return found;
}

static void list_index(struct inspection *inspection, const char *path)
{
    bool was_read = false;
    search_index(inspection, path, note_staged, &was_read);
}

static void inspect_index(struct inspection *inspection, const char *path)
{
    bool was_read = false;
    if (!has_changed(inspection, path))
        return;
    if (search_index(inspection, path, is_forged, &was_read) && was_read)
        evict(inspection->arena, inspection->state, path, true,
              "it lists a path outside the work tree, which git would write to (git reset makes a "
              "new index)",
              inspection->notices);
    else if (search_index(inspection, path, is_unguarded, &was_read))
        warn(inspection, path, was_read,
             "a submodule whose configuration a command may have written, and even git status "
             "would act on that; find it with git diff --cached --ignore-submodules=dirty, or in "
             "the log");
}

static bool opens_index(const rule_set *rules, const struct checkout *checkout)
{
    char path[PATH_MAX];
    return path_join(path, checkout->git_folder, "index") && rules_decide(rules, path).git;
}

static void visit_indexes(struct inspection *inspection, const struct checkout *checkout,
                          void (*visit)(struct inspection *, const char *path))
{
    char path[PATH_MAX];
    AUTO_LISTING struct listing listing;
    listing_open(&listing, AT_FDCWD, checkout->git_folder);
    inspection->checkout = checkout;
    for (const struct dirent64 *entry; (entry = listing_next(&listing));)
        if ((strcmp(entry->d_name, "index") == 0 || word_matches("sharedindex.*", entry->d_name)) &&
            path_join(path, checkout->git_folder, entry->d_name))
            visit(inspection, path);
}

void git_list_staged(struct arena *arena, const struct resolved *resolved,
                     const struct resolved *before, string_list *staged)
{
    struct inspection inspection = {.arena = arena, .staged = staged};
    VECTOR_EACH (checkout, &resolved->checkouts)
        if (opens_index(&resolved->rules, checkout) &&
            !(before && opens_index(&before->rules, checkout)))
            visit_indexes(&inspection, checkout, list_index);
}

/* The user's own worktrees have rules, and are closed to the one around them. */
static void inspect_new_worktrees(const struct inspection *inspection, const char *folder)
{
    char worktrees[PATH_MAX];
    char path[PATH_MAX];
    if (!path_join(worktrees, folder, "worktrees"))
        return;
    AUTO_LISTING struct listing listing;
    listing_open(&listing, AT_FDCWD, worktrees);
    for (const struct dirent64 *entry; (entry = listing_next(&listing));)
        if (path_join(path, worktrees, entry->d_name) && rules_decide(inspection->rules, path).git)
            inspect(inspection, path);
}

void git_warn(struct arena *arena, const char *state, const struct resolved *resolved,
              long long since_ns, string_list *staged, string_list *notices)
{
    struct inspection inspection = {arena,   state, &resolved->rules, since_ns, staged,
                                    notices, NULL};
    VECTOR_EACH (rule, &resolved->rules) {
        if (rule->kind != RULE_GIT)
            continue;
        inspect(&inspection, rule->path);
        inspect_new_worktrees(&inspection, rule->path);
    }
    VECTOR_EACH (checkout, &resolved->checkouts)
        if (opens_index(&resolved->rules, checkout))
            visit_indexes(&inspection, checkout, inspect_index);
}
