#include "proxy/conduit.h"

#include <stdlib.h>
#include <sys/socket.h>

enum {
    CONDUIT_SIZE = 64 * 1024
};

bool conduit_open(struct conduit *conduit)
{
    return conduit->bytes || (conduit->bytes = malloc(CONDUIT_SIZE));
}

void conduit_close(struct conduit *conduit)
{
    free(conduit->bytes);
    *conduit = CONDUIT_EMPTY;
}

ssize_t conduit_fill(struct conduit *conduit, int from, size_t most)
{
    conduit->poured = 0;
    return recv(from, conduit->bytes, most < CONDUIT_SIZE ? most : CONDUIT_SIZE, 0);
}

ssize_t conduit_pour(struct conduit *conduit, int to)
{
    ssize_t count = send(to, conduit->bytes + conduit->poured, conduit->filled, MSG_NOSIGNAL);
    if (count > 0)
        conduit->poured += (size_t)count;
    return count;
}
