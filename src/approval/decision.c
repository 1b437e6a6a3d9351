#include "approval/decision.h"

#include "base/words.h"
#include "config/project.h"
#include "config/requirements.h"

struct posture posture_of(const struct settings *settings, enum sandbox_mode mode)
{
    const struct value *policy = value_get(settings->root, "approval_policy");
    const struct value *granular = value_get(policy, "granular");
    const struct value *reviewer = value_get(settings->root, "approvals_reviewer");
    struct posture posture = {
        .mode = mode,
        .never = value_is(policy, "never"),
        .asks = granular ? 0 : ASKS_ALL,
        .untrusted = value_is(settings->project.trust, "untrusted") ||
                     value_is(project_trust_of(settings, settings->cwd.real), "untrusted"),
        .bound = requirements_forbid_mode(settings, MODE_FULL_ACCESS) != NULL,
        .auto_review = reviewer && !value_is(reviewer, "user"),
        .by_flag = policy && value_from_command_line(policy),
    };
    VALUE_EACH (item, granular) {
        int index = words_index(QUESTION_SWITCHES, item->key);
        if (index >= 0 && value_is_true(item))
            posture.asks |= 1U << index;
    }
    return posture;
}

enum tool_mode tool_mode_of(const struct value *server, const char *tool)
{
    const struct value *own = value_get(value_get(server, "tools"), tool);
    const struct value *mode = value_get(own, "approval_mode");
    if (!mode)
        mode = value_get(server, "default_tools_approval_mode");
    return mode ? (enum tool_mode)words_index(TOOL_MODES, mode->string) : TOOL_AUTO;
}

static struct ruling refuse(const char *reason, const char *obstacle)
{
    return (struct ruling){.course = COURSE_REFUSE, .reason = reason, .obstacle = obstacle};
}

/* `needed` holds the switches that a granular policy must have on. */
static struct ruling ask(const struct posture *posture, unsigned needed, const char *reason)
{
    unsigned off = needed & ~posture->asks;
    if (posture->never)
        return refuse(reason, "approval_policy is never");
    if (off & ASKS_SANDBOX)
        return refuse(reason, "approval_policy.granular.sandbox_approval is off");
    if (off & ASKS_RULES)
        return refuse(reason, "approval_policy.granular.rules is off");
    if (off & ASKS_MCP)
        return refuse(reason, "approval_policy.granular.mcp_elicitations is off");
    if (off & ASKS_PERMISSIONS)
        return refuse(reason, "approval_policy.granular.request_permissions is off");
    return (struct ruling){.course = COURSE_ASK, .reason = reason};
}

/* A `never` in a file is a habit, over which the mark on this one project wins. */
static struct ruling decide_ordinary(const struct posture *posture)
{
    static const char untrusted[] = "the project is marked untrusted";
    if (!posture->untrusted || (posture->never && posture->by_flag))
        return (struct ruling){0};
    if (posture->never)
        return refuse(untrusted, "approval_policy is never; -a never runs it all the same");
    return ask(posture, 0, untrusted);
}

static bool allow_widens(const struct posture *posture)
{
    return posture->mode == MODE_WORKSPACE_WRITE && !posture->never && !posture->untrusted;
}

static struct ruling decide_leaving(const struct posture *posture, const struct action *action)
{
    bool by_rule = action->stance == STANCE_PROMPT;
    const char *reason = "it would run outside the sandbox";
    if (by_rule)
        reason = "a rule asks about it, and it would run outside the sandbox";
    else if (action->destructive)
        reason = "it is destructive, and would run outside the sandbox";
    if (posture->bound)
        return refuse(reason, "the requirements forbid that");
    struct ruling ruling = ask(posture, ASKS_SANDBOX | (by_rule ? ASKS_RULES : 0), reason);
    ruling.outside = ruling.course == COURSE_ASK;
    return ruling;
}

static struct ruling decide_command(const struct posture *posture, const struct action *action)
{
    if (action->stance == STANCE_FORBIDDEN)
        return refuse("a rule forbids it", NULL);
    if (action->stance == STANCE_ALLOW && !action->destructive && allow_widens(posture) &&
        !posture->bound)
        return (struct ruling){.course = COURSE_RUN, .outside = true};
    if (action->leaves && posture->mode != MODE_FULL_ACCESS)
        return decide_leaving(posture, action);
    if (action->stance == STANCE_PROMPT)
        return ask(posture, ASKS_RULES, "a rule asks about it");
    if (action->destructive)
        return ask(posture, 0, "it is destructive");
    return decide_ordinary(posture);
}

static struct ruling decide_block(const struct posture *posture, const struct action *action)
{
    if (action->stance == STANCE_FORBIDDEN)
        return refuse("a rule forbids it", NULL);
    if (action->stance == STANCE_ALLOW && allow_widens(posture))
        return (struct ruling){0};
    return ask(posture, ASKS_SANDBOX, "the sandbox blocked it");
}

static bool tool_has_effects(const struct action *action)
{
    const struct tool_hints *hints = &action->hints;
    if (action->tool_mode == TOOL_WRITES)
        return !hints->read_only;
    return hints->destructive || !(hints->read_only || (hints->additive && hints->closed_world));
}

static struct ruling decide_tool(const struct posture *posture, const struct action *action)
{
    if (action->tool_mode == TOOL_PROMPT)
        return ask(posture, ASKS_MCP, "the tool's approval mode is prompt");
    bool unguarded = posture->mode == MODE_FULL_ACCESS && posture->never;
    if (action->tool_mode == TOOL_APPROVE || unguarded || !tool_has_effects(action))
        return (struct ruling){0};
    return ask(posture, ASKS_MCP, "the tool may have side effects");
}

struct ruling approval_decide(const struct posture *posture, const struct action *action)
{
    switch (action->kind) {
    case ACTION_COMMAND:
        return decide_command(posture, action);
    case ACTION_PATCH:
        return decide_ordinary(posture);
    case ACTION_BLOCK:
        return decide_block(posture, action);
    case ACTION_PERMISSIONS:
        return ask(posture, ASKS_PERMISSIONS, "it would widen the sandbox");
    case ACTION_TOOL:
        return decide_tool(posture, action);
    case ACTION_ELICITATION:
        return ask(posture, ASKS_MCP, "a server has a question");
    }
    return refuse("it is of an unknown kind", NULL);
}

int ruling_refuse(const struct ruling *ruling, const char *detail, struct error *error)
{
    const char *obstacle = ruling->obstacle;
    error_set(error, "%s%s%s", ruling->reason, obstacle ? ", and " : "", obstacle ? obstacle : "");
    return detail ? error_advise(error, "%s", detail) : -1;
}
