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

/* These take an event as --report has it. */
void journal_denial(const json_t *event);
/* `by` is NULL, or who answered in the user's place. */
void journal_answer(const json_t *question, const char *answer, const char *by);

/* `status` is -1 if the command could not be confined. */
void journal_end(int status);
