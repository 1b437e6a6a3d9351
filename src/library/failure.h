/* The error behind stile_error. */
#pragma once

#include "base/error.h"

/* The calling thread's own. */
struct error *failure(void);
