/* Holds data on its way from one socket to another. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum {
    LARGE_CONDUIT = 1024 * 1024
};

struct conduit {
    int ends[2];         /* a pipe, where the kernel can move the data itself */
    char *bytes;         /* elsewhere */
    size_t poured;       /* of those */
    size_t filled;       /* the caller counts what it holds */
    bool is_to_be_large; /* when it is next opened */
};

#define CONDUIT_EMPTY ((struct conduit){.ends = {-1, -1}})

/* It may be open already. */
bool conduit_open(struct conduit *conduit);
void conduit_close(struct conduit *conduit);

/* These return as recv and send do. Only an empty conduit can be filled. */
ssize_t conduit_fill(struct conduit *conduit, int from, size_t most);
ssize_t conduit_pour(struct conduit *conduit, int to);
