/* The transcript as the reviewer sees it, in bounded memory. */
#pragma once

#include "base/json.h"
#include "review/reviewer.h"

/* Zero-initialised, it is empty. */
struct evidence {
    json_t *entries; /* objects with `from` and `text`, the oldest first */
    long long omitted;
};

/* No amount of other entries pushes out one that can authorize. */
void evidence_add(struct evidence *evidence, enum evidence_kind kind, const char *text);

/* The message for the reviewer, to be freed. As JSON, no text can pass for another entry. */
char *evidence_present(const struct evidence *evidence, const struct review_request *request);
