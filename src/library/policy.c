#include "library/policy.h"

#include "base/path.h"
#include "base/words.h"
#include "library/failure.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* These would take the run out of the library's hands. */
#define RESERVED_FLAGS                                                                             \
    "-- -h --help -V --version --ask --control --hosted-by --leave-sandbox --rehearse "            \
    "--shared-loopback --start-in --take-terminal"

bool policy_describe(struct arena *arena, const stile_policy *policy, struct child_setup *setup)
{
    setup->folder = policy->folder;
    setup->environment = (char *const *)policy->environment.items;
    if (!list_append(arena, &setup->arguments,
                     (const char *[]){"sandbox", "--cd", policy->folder, NULL}))
        return false;
    VECTOR_EACH (flag, &policy->flags)
        if (!VECTOR_PUSH(arena, &setup->arguments, *flag))
            return false;
    return true;
}

/* The option comes first, where no flag can take it for its value or end the options before it. */
static int rehearse(const stile_policy *policy, struct error *error)
{
    struct arena arena = {0};
    AUTO_CHILD_SETUP struct child_setup setup = CHILD_SETUP_INIT;
    bool described = VECTOR_PUSH(&arena, &setup.arguments, "--rehearse") &&
                     policy_describe(&arena, policy, &setup) &&
                     list_append(&arena, &setup.arguments, (const char *[]){"--", "", NULL});
    int result = described ? child_call(&arena, &setup, error) : error_no_memory(error);
    arena_free(&arena);
    return result;
}

static int copy_flags(stile_policy *policy, const char *const *flags, struct error *error)
{
    for (; flags && *flags; flags++) {
        const char *name = arena_strndup(&policy->arena, *flags, strcspn(*flags, "="));
        const char *flag = arena_strdup(&policy->arena, *flags);
        if (!name || !flag || !VECTOR_PUSH(&policy->arena, &policy->flags, flag))
            return error_no_memory(error);
        if (words_contain(RESERVED_FLAGS, name))
            return error_set(error, "%s is no flag of a policy; see struct stile_command", name);
    }
    return 0;
}

int stile_policy_add(stile_policy *policy, const char *const *flags)
{
    if (!policy)
        return error_set(failure(), "the policy is NULL");
    size_t count = policy->flags.count;
    if (copy_flags(policy, flags, failure()) == 0 && rehearse(policy, failure()) == 0)
        return 0;
    policy->flags.count = count;
    return -1;
}

/* Relative to the policy's folder, stile's home would be the workspace's to fill. */
static const char *copy_variable(struct arena *arena, const char *variable, const char *current)
{
    const char *name = arena_strndup(arena, variable, strcspn(variable, "="));
    const char *value = strchrnul(variable, '=');
    if (!name || !words_contain("STILE_HOME CODEX_HOME", name) || !*value || strchr("/~", value[1]))
        return name ? arena_strdup(arena, variable) : NULL;
    return arena_printf(arena, "%s=%s/%s", name, current, value + 1);
}

static int capture_host(stile_policy *policy, const char *folder, struct error *error)
{
    struct arena *arena = &policy->arena;
    char current[PATH_MAX];
    char path[PATH_MAX];
    if (!getcwd(current, sizeof current)) {
        if (!folder || folder[0] != '/')
            return error_errno(error, "cannot find the current folder");
        path_copy(current, "/proc/0"); /* in which nothing is found, as in a removed folder */
    }
    if (folder && !folder[0])
        return error_set(error, "the folder is empty; pass NULL for the working folder");
    if (!path_join(path, current, folder ? folder : current))
        return error_errno(error, "cannot use %.80s...", folder);
    for (char **variable = environ; variable && *variable; variable++) {
        const char *copy = copy_variable(arena, *variable, current);
        if (!copy || !VECTOR_PUSH(arena, &policy->environment, copy))
            return error_no_memory(error);
    }
    policy->folder = arena_strdup(arena, path);
    return policy->folder && VECTOR_PUSH(arena, &policy->environment, NULL)
               ? 0
               : error_no_memory(error);
}

stile_policy *stile_policy_load(const char *folder, const char *const *flags)
{
    stile_policy *policy = calloc(1, sizeof *policy);
    if (!policy)
        error_no_memory(failure());
    else if (capture_host(policy, folder, failure()) == 0 && stile_policy_add(policy, flags) == 0)
        return policy;
    stile_policy_free(policy);
    return NULL;
}

stile_policy *stile_policy_new(const char *folder)
{
    return stile_policy_load(folder, (const char *[]){"--no-user-config", NULL});
}

void stile_policy_free(stile_policy *policy)
{
    if (policy)
        arena_free(&policy->arena);
    free(policy);
}
