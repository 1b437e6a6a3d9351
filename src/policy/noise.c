#include "policy/noise.h"

#include "base/arena.h"
#include "base/path.h"

#include <fnmatch.h>

static const struct {
    enum operation operation;
    char pattern[sizeof "/run/systemd/journal/*"];
} noise[] = {
    {OPERATION_WRITE, "*/__pycache__"},
    {OPERATION_WRITE, "*/__pycache__/*.pyc*"},
    {OPERATION_WRITE, "*/.lesshs?"},
    {OPERATION_WRITE, "*/.viminfo*"},
    {OPERATION_WRITE, "*/.wget-hsts"},
    {OPERATION_WRITE, "*/.zcompdump*"},
    {OPERATION_WRITE, "*/fish/fish_history*"},
    {OPERATION_SOCKET, "/dev/log"},
    {OPERATION_SOCKET, "/run/nscd/socket"},
    {OPERATION_SOCKET, "/run/systemd/journal/*"},
    {OPERATION_SOCKET, "/run/systemd/userdb/*"},
};

bool block_is_noise(const struct block *block)
{
    ARRAY_EACH (each, noise)
        if (each->operation == block->operation && fnmatch(each->pattern, block->target, 0) == 0)
            return true;
    return block->operation == OPERATION_WRITE &&
           fnmatch(".*_history*", path_name(block->target), 0) == 0;
}
