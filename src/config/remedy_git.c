/* Whether --allow-git helps with a blocked write. */
#include "base/path.h"
#include "base/words.h"
#include "config/bars.h"
#include "config/remedy.h"
#include "git/repository.h"
#include "policy/git_names.h"

#include <stdlib.h>

#define OPENS_MORE "; this opens a protected path, which can make git run code outside the sandbox"

/* The innermost, or NULL. */
static const char *git_folder_around(const struct advisor *advisor, const char *path)
{
    const char *folder = NULL;
    VECTOR_EACH (rule, advisor->git_rules)
        if (path_within(path, rule->path))
            folder = rule->path;
    return folder;
}

/* With no root there are no rules to ask, so this goes by the repository of the working folder. */
static bool is_for_workspace_write(const struct advisor *advisor, const char *path)
{
    const struct selection *selection = &advisor->boundary->selection;
    char top[PATH_MAX];
    char spelled[PATH_MAX];
    char folder[PATH_MAX];
    return advisor->boundary->mode == MODE_READ_ONLY && !selection->profile &&
           !bar_to_writing(advisor->settings, selection) &&
           git_find_work_tree(advisor->settings->cwd.real, top) && git_find_folder(top, spelled) &&
           realpath(spelled, folder) && path_within(path, folder) &&
           git_name_kind(path_below(path, folder)) != GIT_NAME_CLOSED;
}

bool remedy_for_git(const struct advisor *advisor, const char *path, struct remedy *remedy)
{
    const struct policy *policy = &advisor->boundary->policy;
    if (policy->level == LEVEL_WALLS)
        return true;
    if (is_for_workspace_write(advisor, path)) {
        remedy->warning = "this also makes the working folder writable";
        return remedy_add_flag(advisor, remedy, "-s", "workspace-write") &&
               remedy_add_flag(advisor, remedy, "--allow-git", NULL);
    }
    if (policy->allow_git || !git_folder_around(advisor, path))
        return true;
    rule_set wider = {0};
    struct error error;
    if (rules_add_all(advisor->arena, &wider, advisor->rules, &error) < 0 ||
        rules_add_all(advisor->arena, &wider, advisor->git_rules, &error) < 0)
        return false;
    remedy->live = rules_decide(&wider, path).git;
    return !remedy->live || remedy_add_flag(advisor, remedy, "--allow-git", NULL);
}

void remedy_warn_of_git(const struct advisor *advisor, const char *path, struct remedy *remedy)
{
    const char *folder = git_folder_around(advisor, path);
    const char *name = folder ? path_below(path, folder) : NULL;
    if (!name)
        return;
    if (words_contain("config config.lock config.worktree config.worktree.lock", name)) {
        remedy->warning = "--allow-git does not cover git's configuration, which git config, git "
                          "remote, branch -m and upstream tracking (see --no-track) "
                          "change" OPENS_MORE;
        /* Git also tries this for every branch that it deletes, and goes on without. */
        remedy->live = false;
    } else if (path_within(name, "hooks")) {
        remedy->warning = "--allow-git does not cover hooks" OPENS_MORE;
    } else {
        remedy->warning = "--allow-git does not cover that change" OPENS_MORE;
    }
}
