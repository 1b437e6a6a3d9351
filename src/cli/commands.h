/* The subcommands. */
#pragma once

#include "cli/options.h"

enum {
    EXIT_USAGE = 2,
    EXIT_TIMED_OUT = 124,
    EXIT_NOT_RUN = 125,
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127,
};

struct command {
    const char *name; /* NULL ends the table */
    const char *operands, *summary;
    size_t fewest_operands, most_operands;
    /* Its operands are another program's command line, so options end at the first. */
    bool wraps_program;
    int failure_status;
    /* Returns the exit status, or -1 with an error. */
    int (*run)(struct arena *arena, const struct options *options, struct error *error);
};

extern const struct command commands[];

int run_sandbox(struct arena *arena, const struct options *options, struct error *error);
