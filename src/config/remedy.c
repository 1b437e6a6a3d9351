#include "config/remedy.h"

#include "base/path.h"
#include "base/words.h"
#include "config/requirements.h"

#include <string.h>

/* Remedies get pasted into a shell, and paths can come from anybody. */
static const char *shell_word(struct arena *arena, const char *text)
{
    if (word_is_plain(text, "./@+,:"))
        return text;
    char *quoted = arena_alloc(arena, strlen(text) * strlen("'\\''") + sizeof "''");
    if (!quoted)
        return NULL;
    char *end = stpcpy(quoted, "'");
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\'';
    return quoted;
}

static const char *with_path(struct arena *arena, const char *flag, const char *path)
{
    const char *word = shell_word(arena, path);
    return word ? arena_printf(arena, "%s %s", flag, word) : NULL;
}

static const char *ask_administrator(struct arena *arena, const char *origin)
{
    return arena_printf(arena, "a change to %s, by your administrator", origin);
}

static bool is_managed(const struct value *value)
{
    return value && value->source->kind >= SOURCE_MANAGED;
}

/* What keeps `-s workspace-write` from having its effect, or NULL. */
static const struct value *bars_workspace_write(const struct settings *settings)
{
    const struct value *allowed = value_get(settings->requirements, "allowed_permission_profiles");
    const struct value *mode = value_get(settings->root, "sandbox_mode");
    if (allowed && !value_is_true(value_get(allowed, ":workspace")))
        return allowed;
    if (mode && mode->source->kind == SOURCE_MANAGED && value_is(mode, "read-only"))
        return mode;
    return requirements_forbid_mode(settings, MODE_WORKSPACE_WRITE);
}

static const char *change_profile(const struct settings *settings,
                                  const struct selection *selection, const struct refusal *refusal)
{
    if (is_managed(selection->profile))
        return ask_administrator(settings->arena,
                                 value_origin(settings->arena, selection->profile));
    bool writes = refusal->wanted == ACCESS_WRITE;
    return arena_printf(settings->arena, "\"%s\" = \"%s\" in [permissions.%s.filesystem]",
                        writes ? refusal->folder : refusal->path, writes ? "write" : "read",
                        selection->name);
}

static const char *add_folder(const struct settings *settings, const struct boundary *boundary,
                              const struct refusal *refusal)
{
    struct arena *arena = settings->arena;
    const struct selection *selection = &boundary->selection;
    const struct rule *rule = refusal->decision.rule;
    if (rule->kind != RULE_READ && rule->kind != RULE_SHOW &&
        !path_within(refusal->folder, rule->path))
        return arena_printf(arena,
                            "a run outside the sandbox, since only a folder that exists can be "
                            "opened, and %s is none",
                            rule->path);
    bool from_base =
        !selection->profile || (rule->flags & RULE_IMPLIED) || rule->kind == RULE_PROTECT;
    if (selection->base == MODE_WORKSPACE_WRITE && from_base)
        return with_path(arena, "--add-dir", refusal->folder);
    if (selection->profile)
        return change_profile(settings, selection, refusal);
    const struct value *bar = bars_workspace_write(settings);
    if (bar)
        return ask_administrator(arena, value_origin(arena, bar));
    const char *step =
        selection->cause && !selection->is_mode ? "-P :workspace" : "-s workspace-write";
    if (refusal->open_in_workspace)
        return step;
    const char *folder = with_path(arena, "--add-dir", refusal->folder);
    return folder ? arena_printf(arena, "%s %s", step, folder) : NULL;
}

const char *remedy_for_path(const struct settings *settings, const struct boundary *boundary,
                            const struct refusal *refusal)
{
    struct arena *arena = settings->arena;
    const struct rule *rule = refusal->decision.rule;
    const struct value *curb = boundary->selection.curbed_by;
    if (curb && refusal->wanted == ACCESS_WRITE)
        return ask_administrator(arena, value_origin(arena, curb));
    if (!rule)
        return change_profile(settings, &boundary->selection, refusal);
    if (rule->flags & RULE_BINDING)
        return ask_administrator(arena, rule->origin);
    if (rule->kind == RULE_DENY)
        return arena_printf(arena, "a change to the deny entry at %s", rule->origin);
    if (refusal->wanted == ACCESS_READ)
        return with_path(arena, "--allow-read", refusal->path);
    return add_folder(settings, boundary, refusal);
}

const char *remedy_for_network(const struct settings *settings, const struct boundary *boundary)
{
    struct arena *arena = settings->arena;
    const struct selection *selection = &boundary->selection;
    const struct value *bar =
        is_managed(boundary->network_cause) ? boundary->network_cause : selection->profile;
    if (!bar) {
        const struct value *profiles =
            value_get(settings->requirements, "allowed_permission_profiles");
        bar = profiles ? profiles : bars_workspace_write(settings);
    }
    if (is_managed(bar))
        return ask_administrator(arena, value_origin(arena, bar));
    if (selection->profile)
        return arena_printf(arena, "enabled = true in [permissions.%s.network]", selection->name);
    bool ready = selection->is_mode && selection->base == MODE_WORKSPACE_WRITE;
    return arena_printf(arena, "%s-c sandbox_workspace_write.network_access=true",
                        ready ? "" : "-s workspace-write ");
}
