#include "config/remedy.h"

#include <string.h>

bool remedy_name_ruling(const struct advisor *advisor, struct remedy *remedy,
                        const struct reach_ruling *ruling)
{
    struct arena *arena = advisor->arena;
    const struct policy *policy = &advisor->boundary->policy;
    const struct value *cause = advisor->boundary->network_cause;
    remedy->origin = ruling->origin;
    if (!remedy->origin)
        remedy->origin = cause ? value_origin(arena, cause) : advisor->boundary->selection.name;
    if (ruling->admission == ADMISSION_DENIED)
        remedy->rule = arena_printf(arena, "block %s", ruling->pattern);
    else if (ruling->pattern)
        remedy->rule = arena_printf(arena, "connect %s%s", ruling->pattern,
                                    policy->reach.limited ? ", for GET, HEAD and OPTIONS" : "");
    else if (ruling->admission == ADMISSION_ALLOWED)
        remedy->rule = "the port is allowed";
    else if (!policy->reach.filtered)
        remedy->rule = policy->network ? "the network is on"
                                       : "the network is off, but for the command's own loopback";
    else if (ruling->admission == ADMISSION_ABOVE_CEILING)
        remedy->rule = "only the administrator's domains count";
    else
        remedy->rule = ruling->admission == ADMISSION_PRIVATE
                           ? "it is not public, and no rule names it exactly"
                           : "no allowed domain matches it";
    return remedy->rule && remedy->origin;
}

static bool open_whole_network(const struct advisor *advisor, struct remedy *remedy)
{
    const struct selection *selection = &advisor->boundary->selection;
    if (selection->profile) {
        remedy->words = arena_printf(advisor->arena,
                                     "--allow-domain and the host's name, or enabled = true in "
                                     "[permissions.%s.network]",
                                     selection->name);
        return remedy->words;
    }
    bool ready = selection->is_mode && selection->base == MODE_WORKSPACE_WRITE;
    remedy->warning = selection->base == MODE_WORKSPACE_WRITE
                          ? "this opens the whole network; --allow-domain NAME opens one host"
                          : "this opens the whole network, and makes the working folder writable; "
                            "--allow-domain NAME opens one host";
    return (ready || remedy_add_flag(advisor, remedy, "-s", "workspace-write")) &&
           remedy_add_flag(advisor, remedy, "-c", "sandbox_workspace_write.network_access=true");
}

/* Where no rule on the target would help. */
static bool describe_hindrance(enum hindrance hindrance, struct remedy *remedy)
{
    if (hindrance == HINDRANCE_LIMITED) {
        remedy->rule = "limited mode passes only plain GET, HEAD and OPTIONS";
        remedy->words = "mode = \"full\" in the network's table";
    } else if (hindrance == HINDRANCE_OTHER_SITE) {
        remedy->rule = "the connection was allowed for another site";
        remedy->words = "a request that names the site that it connects to";
    } else {
        remedy->rule = "only the proxy leads out";
        remedy->words = "a program that uses TCP and the proxy variables";
    }
    return true;
}

bool remedy_for_network(const struct advisor *advisor, const struct block *block,
                        struct remedy *remedy)
{
    const struct reach *reach = &advisor->boundary->policy.reach;
    struct endpoint endpoint = {0};
    endpoint_parse(block->target, strlen(block->target), &endpoint);
    struct reach_ruling ruling = reach_decide(reach, &endpoint);
    if (!remedy_name_ruling(advisor, remedy, &ruling))
        return false;
    if (ruling.admission == ADMISSION_ABOVE_CEILING ||
        (ruling.admission == ADMISSION_DENIED && ruling.is_binding))
        return remedy_needs_administrator(advisor, remedy, ruling.origin);
    if (ruling.admission == ADMISSION_DENIED) {
        remedy->words = arena_printf(advisor->arena, "a change to the deny at %s", ruling.origin);
        return remedy->words;
    }
    if (block->hindrance && (reach->filtered || block->hindrance >= HINDRANCE_LIMITED))
        return describe_hindrance(block->hindrance, remedy);
    if (block->hindrance)
        return open_whole_network(advisor, remedy);
    struct reach_step step = reach_step(reach, &endpoint);
    enum scope scope = site_scope(&endpoint.site);
    if (scope == SCOPE_METADATA)
        remedy->warning = "a cloud hands out its credentials at such an address";
    else if (scope != SCOPE_PUBLIC && strcmp(step.flag, "--allow-domain") == 0)
        remedy->warning = "this opens every port of a local or private address";
    remedy->live = true;
    return remedy_add_flag(advisor, remedy, step.flag, step.argument);
}
