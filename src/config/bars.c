#include "config/bars.h"

#include "config/requirements.h"

bool value_is_managed(const struct value *value)
{
    return value && value->source->kind >= SOURCE_MANAGED;
}

/* What keeps `-s workspace-write` from having its effect. */
static const struct value *bar_to_workspace(const struct settings *settings)
{
    const struct value *allowed = value_get(settings->requirements, "allowed_permission_profiles");
    const struct value *mode = value_get(settings->root, "sandbox_mode");
    if (allowed && !value_is_true(value_get(allowed, ":workspace")))
        return allowed;
    if (mode && mode->source->kind == SOURCE_MANAGED && value_is(mode, "read-only"))
        return mode;
    return requirements_forbid_mode(settings, MODE_WORKSPACE_WRITE);
}

const struct value *bar_to_writing(const struct settings *settings,
                                   const struct selection *selection)
{
    if (selection->demoted_by)
        return selection->demoted_by;
    if (value_is_managed(selection->profile))
        return selection->profile;
    return value_is_managed(selection->cause) && selection->profile ? selection->cause
                                                                    : bar_to_workspace(settings);
}

const struct value *bar_to_network(const struct settings *settings, const struct boundary *boundary)
{
    const struct value *bar = value_is_managed(boundary->network_cause)
                                  ? boundary->network_cause
                                  : boundary->selection.profile;
    if (!bar)
        bar = value_get(settings->requirements, "allowed_permission_profiles");
    if (!bar)
        bar = bar_to_workspace(settings);
    return value_is_managed(bar) ? bar : NULL;
}
