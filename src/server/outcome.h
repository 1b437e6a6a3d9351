/* What `run` and `apply_patch` return, as text and as data. */
#pragma once

#include "agent/job.h"

/* Zero-initialised, nothing has happened. */
struct outcome_notes {
    json_t *blocks, *granted, *notices; /* arrays, or NULL */
    size_t omitted_blocks;
};

/* Takes note of an event of the job. A question counts as a block. */
void outcome_add(struct outcome_notes *notes, json_t *event);

void outcome_add_notice(struct outcome_notes *notes, const char *text);

/* The tool's result, once the job has ended. */
json_t *outcome_result(const struct outcome_notes *notes, const struct job *job);

json_t *outcome_schema(void);

void outcome_free(struct outcome_notes *notes);
