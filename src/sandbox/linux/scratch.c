#include "sandbox/linux/scratch.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE "TMPDIR="

enum {
    DEPTH_LIMIT = 256
};

int scratch_make(struct launch *launch, struct error *error)
{
    VECTOR(char *) environment = {0};
    for (char *const *next = launch->environment;; next++) {
        char *variable = *next;
        if (variable && strcmp(variable, VARIABLE POLICY_SCRATCH) == 0) {
            variable = arena_strdup(launch->arena, VARIABLE POLICY_SCRATCH "/stile-XXXXXX");
            launch->scratch = variable ? mkdtemp(variable + strlen(VARIABLE)) : NULL;
            if (!launch->scratch)
                return error_errno(error, "can't make a temporary folder in " POLICY_SCRATCH);
        }
        if (!VECTOR_PUSH(launch->arena, &environment, variable))
            return error_no_memory(error);
        if (!variable)
            break;
    }
    launch->environment = environment.items;
    return 0;
}

/* By descriptor, since another run could swap a folder here for a symlink. */
static void remove_tree(int folder, const char *name, unsigned depth)
{
    if (unlinkat(folder, name, 0) == 0 || depth > DEPTH_LIMIT)
        return;
    AUTO_CLOSE int inner = open_exactly(folder, name, O_DIRECTORY);
    AUTO_LISTING struct listing listing;
    (void)chmod(path_of_fd(inner).text, S_IRWXU);
    listing_open(&listing, inner, ".");
    for (const struct dirent64 *entry; (entry = listing_next(&listing));)
        remove_tree(inner, entry->d_name, depth + 1);
    (void)unlinkat(folder, name, AT_REMOVEDIR);
}

void scratch_remove(struct launch *launch)
{
    AUTO_CLOSE int shared = launch->scratch ? open(POLICY_SCRATCH, O_PATH | O_CLOEXEC) : -1;
    if (shared >= 0)
        remove_tree(shared, launch->scratch + strlen(POLICY_SCRATCH "/"), 0);
    launch->scratch = NULL;
}
