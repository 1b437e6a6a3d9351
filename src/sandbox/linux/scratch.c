#include "sandbox/linux/scratch.h"

#include "base/file.h"
#include "base/tree.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE "TMPDIR="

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

void scratch_remove(struct launch *launch)
{
    AUTO_CLOSE int shared = launch->scratch ? open(POLICY_SCRATCH, O_PATH | O_CLOEXEC) : -1;
    if (shared >= 0)
        (void)tree_remove(shared, launch->scratch + strlen(POLICY_SCRATCH "/"));
    launch->scratch = NULL;
}
