/* What a git folder's writable files can hold that makes the user's next git run a program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Each takes the text of a file, which has a NUL after its `length` bytes. */

/* For rebase-merge/git-rebase-todo. */
bool git_todo_has_exec(const char *text, size_t length);

/* For a file that names a merge strategy. With a slash, that is a path in the work tree. */
bool git_strategy_is_path(const char *text, size_t length);

/* For HEAD. Git then passes over the folder, and may take the work tree for a repository. */
bool git_head_is_broken(const char *text, size_t length);
