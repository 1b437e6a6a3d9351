/* The commands that destroy work, and that are asked about even where the sandbox allows them. */
#pragma once

#include "base/arena.h"

/* What it is, such as "a forced rm", if the words are those of that program. Else NULL. */
const char *destructive_act(const char *program, const string_list *words);
