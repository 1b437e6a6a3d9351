/* Finds the stile that belongs to this library. */
#pragma once

#include "base/error.h"

/* The search is made once, before any command of this host has run. NULL on failure. */
const char *executable_path(struct error *error);
