/* The entries of git's index, in versions 2 to 4 of its format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    GIT_SHA1_SIZE = 20,
    GIT_SHA256_SIZE = 32,
};

/* In a split index the path may be "", for one that the other half has. */
typedef bool git_entry_test(const char *path, bool is_submodule, void *context);

/* Whether the test holds for any entry that the index lists. It stops where git would find the
 * index damaged. `path` is where it keeps the one at hand, and has room for `length` bytes. */
bool git_index_has_entry(const char *index, size_t length, size_t hash_size, char *path,
                         git_entry_test *test, void *context);
