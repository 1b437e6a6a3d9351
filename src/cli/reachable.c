#include "cli/reachable.h"

static int append(json_t *list, const char *access, json_t *target, const char *origin)
{
    return json_array_append_new(list, json_pack("{ss so so}", "access", access, "target", target,
                                                 "origin", json_text(origin)));
}

static int append_ports(json_t *list, const char *access, const port_list *ports)
{
    VECTOR_EACH (rule, ports)
        if (append(list, access, json_sprintf("localhost:%u", rule->port), rule->origin) < 0)
            return -1;
    return 0;
}

json_t *explain_reach(const struct policy *policy)
{
    static const char kinds[][sizeof "connect"] = {
        [DOMAIN_ALLOW] = "connect", [DOMAIN_DENY] = "block", [DOMAIN_CEILING] = "only"};
    const struct reach *reach = &policy->reach;
    AUTO_JSON json_t *list = json_array();
    VECTOR_EACH (rule, &reach->domains)
        if (reach->filtered &&
            append(list, kinds[rule->kind], json_text(rule->pattern), rule->origin) < 0)
            return NULL;
    if (append_ports(list, "port", &reach->ports) < 0 ||
        append_ports(list, "publish", &reach->published) < 0)
        return NULL;
    return json_incref(list);
}
