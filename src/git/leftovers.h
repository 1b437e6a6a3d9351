/* What a git folder's writable files can hold that makes the user's next git do harm. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* For a path in the index. Git never stages one that leads out of the work tree or into a .git, but
 * it checks out any that it finds there. */
bool git_path_is_forged(const char *path);

/* Each of the rest takes the text of a file, which has a NUL after its `length` bytes. */

/* For rebase-merge/git-rebase-todo. */
bool git_todo_has_exec(const char *text, size_t length);

/* For a file that names a merge strategy. With a slash, that is a path in the work tree. */
bool git_strategy_is_path(const char *text, size_t length);

/* For MERGE_RR. The next commit copies the files that it lists, wherever they are, into rr-cache.
 */
bool git_rerere_is_pending(const char *text, size_t length);

/* For rebase-apply/apply-opt. */
bool git_apply_writes_elsewhere(const char *text, size_t length);

/* For HEAD. Git then passes over the folder, and may take the work tree for a repository. */
bool git_head_is_broken(const char *text, size_t length);
