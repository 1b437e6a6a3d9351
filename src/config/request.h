/* What the command line asks for, as typed. Zero-initialised, it asks for nothing. */
#pragma once

#include "base/arena.h"

struct request {
    const char *mode;   /* --sandbox */
    const char *folder; /* --cd */
    bool bypass;        /* --yolo */
    string_list overrides, add_dirs, allow_read, allow_env;
    char *const *environment; /* the caller's */
};
