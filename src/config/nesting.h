/* Keeps one run from taking a folder out of a trusted project, and so from under its limits, by
 * making or removing a marker such as .git. */
#pragma once

#include "config/settings.h"

/* Fails if only such a change may stand between the working folder and an outer project's files. */
int nesting_check(struct settings *settings, struct error *error);
