/* What a run writes to the log: a line of JSON for each event, with no secret values. */
#pragma once

#include "cli/json.h"
#include "config/boundary.h"

enum {
    JOURNAL_VERSION = 1
};

/* Until this has been called, the others do nothing. A process has one run. */
void journal_begin(const struct settings *settings, const struct boundary *boundary,
                   char *const argv[]);

/* Takes an event as --report has it, and keeps what is safe of it. */
void journal_note(const json_t *event);

/* `status` is -1 if the command could not be confined. */
void journal_end(int status);
