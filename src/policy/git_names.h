/* The names in a git folder that --allow-git opens: those that hold data, and nothing that makes
 * git run a program or look elsewhere. Letter case counts, so another spelling is closed. */
#pragma once

enum git_name {
    GIT_NAME_CLOSED,
    GIT_NAME_OPEN,
    GIT_NAME_FOLDER, /* it can only be a folder, and holds closed names too */
    /* It can't be removed. Git would then look further for a repository, in the work tree too. */
    GIT_NAME_KEPT,
    /* That of a new worktree. It can be removed, or made with the text GIT_COMMONDIR. */
    GIT_NAME_COMMONDIR,
};

/* Lists of words, in which * and ? don't match a slash. Each file may also have a lock, and each
 * tree comes with all that is below it. */
extern const char git_data_files[], git_data_trees[];

#define GIT_COMMONDIR "../..\n"

/* `name` is a canonical path, less the git folder and its slash. */
enum git_name git_name_kind(const char *name);
