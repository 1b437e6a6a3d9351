#include "config/variables.h"

#include "policy/environment.h"

#include <string.h>

typedef VECTOR(char *) variable_list;

static bool has_name(const char *variable, const char *name)
{
    size_t length = strlen(name);
    return strncmp(variable, name, length) == 0 && variable[length] == '=';
}

static bool is_allowed(const struct settings *settings, const char *variable)
{
    VECTOR_EACH (name, &settings->request->allow_env)
        if (has_name(variable, *name))
            return true;
    return false;
}

static bool set(struct arena *arena, variable_list *variables, const char *name, const char *value)
{
    size_t kept = 0;
    VECTOR_EACH (variable, variables)
        if (!has_name(*variable, name))
            variables->items[kept++] = *variable;
    variables->count = kept;
    char *variable = arena_printf(arena, "%s=%s", name, value);
    return variable && VECTOR_PUSH(arena, variables, variable);
}

static bool describe_sandbox(struct arena *arena, const struct boundary *boundary,
                             variable_list *variables)
{
    return set(arena, variables, "STILE_SANDBOX", mode_name(boundary->mode)) &&
           (boundary->policy.network ||
            set(arena, variables, "CODEX_SANDBOX_NETWORK_DISABLED", "1")) &&
           (boundary->mode != MODE_READ_ONLY || set(arena, variables, "TMPDIR", POLICY_SCRATCH));
}

int variables_build(const struct settings *settings, struct boundary *boundary, struct error *error)
{
    struct arena *arena = settings->arena;
    bool unconfined = boundary->policy.unconfined;
    VECTOR_EACH (name, &settings->request->allow_env)
        if (!**name || strchr(*name, '='))
            return error_set(error, "--allow-env takes a name alone; set the variable outside");
    variable_list variables = {0};
    for (char *const *variable = settings->places.environment; *variable; variable++) {
        bool shown =
            unconfined || !environment_is_secret(*variable) || is_allowed(settings, *variable);
        if (shown && !VECTOR_PUSH(arena, &variables, *variable))
            return error_no_memory(error);
    }
    if ((settings->request->folder && !set(arena, &variables, "PWD", settings->cwd.real)) ||
        (!unconfined && !describe_sandbox(arena, boundary, &variables)) ||
        !VECTOR_PUSH(arena, &variables, NULL))
        return error_no_memory(error);
    boundary->policy.environment = variables.items;
    return 0;
}
