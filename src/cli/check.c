/* stile check: whether a command could read, write or connect, and if not, what would let it. */
#include "base/path.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/explanation.h"
#include "cli/message.h"
#include "cli/preview.h"
#include "config/load.h"
#include "config/remedy.h"
#include "sandbox/follow.h"
#include "sandbox/linux/devices.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ACTIONS "read write connect"

struct inquiry {
    struct settings settings;
    struct boundary boundary;
    const char *action, *target;
    /* The answer. A NULL in `reason`, or in the `remedy` of a refusal, is a lack of memory. */
    bool allowed;
    const char *reason, *remedy;
};

static int answer(struct inquiry *inquiry, bool allowed, const char *reason, const char *remedy)
{
    inquiry->allowed = allowed;
    inquiry->reason = reason;
    inquiry->remedy = remedy;
    return 0;
}

static int check_connect(struct inquiry *inquiry, struct error *error)
{
    const struct settings *settings = &inquiry->settings;
    const struct boundary *boundary = &inquiry->boundary;
    if (strchr("/~.@", inquiry->target[0]))
        return answer(inquiry, false,
                      "a command reaches only the unix sockets that it has made itself",
                      "a run outside the sandbox");
    if (boundary_check_network(boundary, error) < 0)
        return -1;
    const struct value *cause = boundary->network_cause;
    bool on = boundary->policy.network;
    const char *reason =
        arena_printf(settings->arena, "the network is %s (%s)%s", on ? "on" : "off",
                     cause ? value_origin(settings->arena, cause) : boundary->selection.name,
                     on ? "" : ", but for the command's own loopback");
    return answer(inquiry, on, reason, on ? NULL : remedy_for_network(settings, boundary));
}

static const char *nearest_folder(struct arena *arena, const char *path)
{
    char *folder = arena_strdup(arena, path);
    struct stat status;
    while (folder && !(stat(folder, &status) == 0 && S_ISDIR(status.st_mode)) &&
           path_to_parent(folder))
        continue;
    return folder;
}

/* Asks the rules of that mode, since only they know what is protected in it. */
static bool is_open_in_workspace(const struct settings *settings, const char *path)
{
    struct request request = *settings->request;
    request.mode = mode_name(MODE_WORKSPACE_WRITE);
    request.permissions = NULL;
    struct settings other;
    struct boundary boundary;
    struct resolved resolved;
    struct error ignored;
    return settings_load(settings->arena, &request, &other, &ignored) == 0 &&
           boundary_build(&other, &boundary, &ignored) == 0 &&
           resolve_policy(settings->arena, &boundary.policy, &resolved, &ignored) == 0 &&
           rules_decide(&resolved.rules, path).access == ACCESS_WRITE;
}

static int check_path(struct inquiry *inquiry, enum access wanted, struct error *error)
{
    const struct settings *settings = &inquiry->settings;
    struct arena *arena = settings->arena;
    struct follower follower = {.arena = arena};
    struct trail trail;
    struct resolved resolved;
    const char *path =
        places_absolute(arena, &settings->places, settings->cwd.real, inquiry->target, error);
    if (!path || boundary_check_secrets(&inquiry->boundary, error) < 0 ||
        preview_policy(arena, &inquiry->boundary.policy, &resolved, error) < 0 ||
        follow_path(&follower, path, &trail, error) < 0)
        return -1;
    if (!trail.end.path)
        return error_set(error, "%s leads nowhere: %s", path, strerror(trail.cause));
    inquiry->target = path = trail.end.path;
    if (path_within(path, POLICY_SCRATCH))
        return answer(inquiry, true, "every command has " POLICY_SCRATCH " for scratch", NULL);
    if (path_within(path, "/dev") && devices_include(path_below(path, "/dev")))
        return answer(inquiry, true, "a harmless device", NULL);
    if (path_within(path, "/dev") || path_within(path, "/proc"))
        return error_set(
            error, "the rules do not cover /dev and /proc; look with: stile sandbox -- ls -l %s",
            path);

    struct refusal refusal = {wanted, path, nearest_folder(arena, path),
                              .decision = rules_decide(&resolved.rules, path)};
    if (!refusal.folder)
        return error_no_memory(error);
    const struct rule *rule = refusal.decision.rule;
    const char *reason = rule ? arena_printf(arena, "%s %s (%s)", explain_rule_kind(rule->kind),
                                             rule->path, rule->origin)
                              : "no entry of the profile covers it";
    if (refusal.decision.access >= wanted)
        return answer(inquiry, true, reason, NULL);
    refusal.open_in_workspace = wanted == ACCESS_WRITE && is_open_in_workspace(settings, path);
    return answer(inquiry, false, reason, remedy_for_path(settings, &inquiry->boundary, &refusal));
}

static int decide(struct inquiry *inquiry, struct error *error)
{
    if (inquiry->boundary.policy.unconfined)
        return answer(inquiry, true, "danger-full-access has no sandbox", NULL);
    if (strcmp(inquiry->action, "connect") == 0)
        return check_connect(inquiry, error);
    return check_path(inquiry, strcmp(inquiry->action, "read") == 0 ? ACCESS_READ : ACCESS_WRITE,
                      error);
}

static int print_answer(const struct inquiry *inquiry, bool as_json, struct error *error)
{
    if (!inquiry->reason || (!inquiry->allowed && !inquiry->remedy))
        return error_no_memory(error);
    if (as_json) {
        AUTO_JSON json_t *document =
            json_pack("{ss so sb so so}", "action", inquiry->action, "target",
                      json_text(inquiry->target), "allowed", inquiry->allowed, "rule",
                      json_text(inquiry->reason), "remedy", json_text(inquiry->remedy));
        return json_print(document, error);
    }
    say("%s: %s %s", inquiry->allowed ? "allowed" : "denied", inquiry->action, inquiry->target);
    say("  rule: %s", inquiry->reason);
    if (inquiry->remedy)
        say("  allow it with: %s", inquiry->remedy);
    return 0;
}

int run_check(struct arena *arena, const struct options *options, struct error *error)
{
    struct inquiry inquiry = {.action = options->operands.items[0],
                              .target = options->operands.items[1]};
    if (!words_contain(ACTIONS, inquiry.action) || !inquiry.target[0]) {
        error_set(error, "cannot check \"%s\" on \"%s\"", inquiry.action, inquiry.target);
        words_advise(ACTIONS, inquiry.action, error);
        message("%s", error->message);
        return EXIT_USAGE;
    }
    if (settings_load(arena, &options->request, &inquiry.settings, error) < 0 ||
        boundary_build(&inquiry.settings, &inquiry.boundary, error) < 0)
        return -1;
    message_each(&inquiry.settings.notices);
    if (decide(&inquiry, error) < 0 || print_answer(&inquiry, options->json, error) < 0)
        return -1;
    return inquiry.allowed ? EXIT_SUCCESS : EXIT_FAILURE;
}
