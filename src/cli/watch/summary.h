/* What the user is told of blocks. */
#pragma once

#include "cli/watch/steps.h"

/* On standard error: each step that a refused call needed. `home` is canonical, or NULL. */
void summary_print(const struct steps *steps, const char *home);

/* The lines that lead up to a question, escaped; to be freed. NULL when memory has run out. */
char *summary_of_question(struct arena *arena, const struct step *step, const char *home);
