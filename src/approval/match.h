/* Whether a rule's pattern is a prefix of a command. Words compare exactly. */
#pragma once

#include "approval/rulebook.h"

#include <limits.h>

/* How often `word` is among the choices. */
size_t match_word(const string_list *choices, const char *word);

/* Takes `program` for the first word. The rule matches once for each time that it names that. */
size_t match_count(const struct prefix_rule *rule, const char *program, const string_list *words);

/* The paths to which host_executable limits the name, or NULL. */
const string_list *match_paths_of(const struct rulebook *book, const char *name);

/* The bare name whose rules a program that is given as a path may use, or NULL. It points into
 * `path`, which is made absolute from `folder`. */
const char *match_name_of(const struct rulebook *book, const char *folder, const char *program,
                          char path[PATH_MAX]);
