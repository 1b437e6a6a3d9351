#include "sandbox/gain.h"

#include <string.h>

static size_t count_entries(const struct policy *policy, const struct rule *rule)
{
    size_t count = 0;
    VECTOR_EACH (entry, &policy->entries)
        count += entry->kind == rule->kind && strcmp(entry->path, rule->path) == 0;
    return count;
}

int gain_check(const struct policy *policy, const rule_set *rules, const struct policy *wider,
               const rule_set *wider_rules, struct error *error)
{
    VECTOR_EACH (rule, wider_rules) {
        struct decision decision = rules_decide(wider_rules, rule->path);
        bool gains = rule->kind == RULE_WRITE && decision.rule == rule &&
                     rules_decide(rules, rule->path).access < ACCESS_WRITE;
        if (gains && count_entries(wider, rule) <= count_entries(policy, rule))
            return error_set(error,
                             "that would open %s, as a path of %s has changed meanwhile; run the "
                             "command again",
                             rule->path, rule->origin);
    }
    return 0;
}
