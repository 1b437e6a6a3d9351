/* The path entries of a policy. */
#pragma once

#include "config/selection.h"

/* Adds those of the selection, the steps beyond it, and the requirements. */
int entries_add(struct settings *settings, const struct selection *selection, struct policy *policy,
                struct error *error);
