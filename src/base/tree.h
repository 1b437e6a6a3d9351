/* Whole trees that an untrusted program has filled. No symlink in them is followed. */
#pragma once

enum {
    TREE_DEPTH_LIMIT = 256
};

/* Removes folder/name, whatever its permissions. -1 with errno set if some of it is left. */
int tree_remove(int folder, const char *name);

/* The bytes that folder/name takes on disk, as far as it can be listed. */
long long tree_size(int folder, const char *name);
