#pragma once

#include <stddef.h>

/* The subcommand on a command line of git, or "". Each argument is NUL-ended, as is the whole. */
const char *git_subcommand(const char *arguments, size_t length);
