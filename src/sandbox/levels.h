/* What users are told about each level. docs/security.md has the details. */
#pragma once

#include "policy/policy.h"

const char *level_name(enum level level);

/* How it falls short of the promises, in one line. */
const char *level_differences(enum level level);
