#include "support.h"

#include "base/path.h"
#include "policy/rules.h"

static rule_set make_rules(const struct rule *list, size_t count)
{
    rule_set rules = {0};
    for (size_t i = 0; i < count; i++)
        assert_int_equal(rules_add(&fixture.arena, &rules, list[i], &fixture.error), 0);
    return rules;
}

DEFINE_TEST(no_rules_deny_everything)
{
    struct decision decision = rules_decide(&(rule_set){0}, "/a");
    assert_int_equal(decision.access, ACCESS_DENIED);
    assert_null(decision.rule);
}

DEFINE_TEST(a_usual_policy_decides_and_names_the_reason)
{
    static const struct rule list[] = {
        {"/", RULE_READ, RULE_IMPLIED, "mode"},
        {"/home", RULE_WRITE, RULE_IMPLIED, "workspace"},
        {"/home/.git", RULE_PROTECT, 0, "protected"},
        {"/home/.git/objects", RULE_WRITE, 0, "opened"},
        {"/home/.git/tmp", RULE_WRITE, RULE_TEMPORARY, "tmpdir"},
        {"/home/.ssh", RULE_HIDE, 0, "secret"},
        {"/home/.ssh/config", RULE_SHOW, 0, "shown"},
        {"/home/private", RULE_DENY, 0, "denied"},
        {"/home/private", RULE_WRITE, 0, "outranked"},
        {"/home/private/out", RULE_WRITE, 0, "reopened"},
    };
    static const struct {
        const char *path;
        enum access access;
        const char *origin;
    } cases[] = {
        {"/etc/passwd", ACCESS_READ, "mode"},
        {"/home/.gitignore", ACCESS_WRITE, "workspace"},
        {"/home/.git/hooks/pre-commit", ACCESS_READ, "protected"},
        {"/home/.git/objects/ab", ACCESS_WRITE, "opened"},
        {"/home/.git/tmp/a", ACCESS_READ, "protected"},
        {"/home/.ssh/id_ed25519", ACCESS_HIDDEN, "secret"},
        {"/home/.ssh/config", ACCESS_READ, "shown"},
        {"/home/private/a", ACCESS_DENIED, "denied"},
        {"/home/private/out/a", ACCESS_WRITE, "reopened"},
    };
    rule_set rules = make_rules(list, ARRAY_LENGTH(list));
    ARRAY_EACH (example, cases) {
        struct decision decision = rules_decide(&rules, example->path);
        assert_string_equal(decision.rule->origin, example->origin);
        assert_int_equal(decision.access, example->access);
    }
    assert_int_equal(rules_decide(&rules, TEXT("/home/%*d", PATH_MAX, 1)).access, ACCESS_DENIED);
}

DEFINE_TEST(twins_merge_and_keep_the_origin_of_the_stronger)
{
    char path[] = "/a";
    const struct rule list[] = {
        {path, RULE_WRITE, RULE_TEMPORARY | RULE_FOLDER, "tmpdir"},
        {path, RULE_WRITE, RULE_FOLDER, "--add-dir"},
        {path, RULE_WRITE, RULE_FOLDER | RULE_IMPLIED, "workspace"},
    };
    rule_set rules = make_rules(list, ARRAY_LENGTH(list));
    path[1] = 'b';
    assert_int_equal(rules.count, 1);
    assert_string_equal(rules.items[0].path, "/a");
    assert_int_equal(rules.items[0].flags, RULE_FOLDER);
    assert_string_equal(rules.items[0].origin, "--add-dir");
}

struct sample {
    struct rule list[8];
};

static struct sample random_sample(void)
{
    static const unsigned flags[] = {0, 0, RULE_IMPLIED, RULE_TEMPORARY};
    struct sample sample;
    ARRAY_EACH (rule, sample.list)
        *rule = (struct rule){random_path(3), (enum rule_kind)random_below(RULE_SHOW + 1),
                              RANDOM_ITEM(flags), "random"};
    ARRAY_EACH (rule, sample.list)
        if (rule->kind == RULE_DENY && random_below(4) == 0)
            rule->flags |= RULE_BINDING;
    return sample;
}

/* The model asks, for each kind, how deep its deepest rule over the path lies: 0 for none. Twins
 * merge, so a rule lacks a flag if any of its twins does. */
static size_t deepest(const struct sample *sample, const char *path, enum rule_kind kind,
                      unsigned without)
{
    unsigned shared_flags[PATH_MAX / 64];
    memset(shared_flags, 0xFF, sizeof shared_flags);
    size_t depth = 0;
    ARRAY_EACH (rule, sample->list) {
        size_t length = strlen(rule->path);
        if (rule->kind != kind || !path_within(path, rule->path))
            continue;
        shared_flags[length] &= rule->flags;
        if (!(shared_flags[length] & without) && length > depth)
            depth = length;
    }
    return depth;
}

static enum access model(const struct sample *sample, const char *path)
{
    ARRAY_EACH (rule, sample->list)
        if ((rule->flags & RULE_BINDING) && path_within(path, rule->path))
            return ACCESS_DENIED;
    size_t read = deepest(sample, path, RULE_READ, 0);
    size_t write = deepest(sample, path, RULE_WRITE, 0);
    size_t deny = deepest(sample, path, RULE_DENY, 0);
    if (deny >= read && deny >= write)
        return ACCESS_DENIED;
    bool hidden = true;
    for (enum rule_kind grant = RULE_READ; grant <= RULE_DENY; grant++)
        hidden &= deepest(sample, path, RULE_HIDE, 0) >
                  deepest(sample, path, grant, RULE_IMPLIED | RULE_TEMPORARY);
    if (hidden)
        return deepest(sample, path, RULE_SHOW, 0) ? ACCESS_READ : ACCESS_HIDDEN;
    bool protected =
        deepest(sample, path, RULE_PROTECT, 0) > deepest(sample, path, RULE_WRITE, RULE_TEMPORARY);
    return read > write || protected ? ACCESS_READ : ACCESS_WRITE;
}

DEFINE_TEST(decisions_agree_with_the_model)
{
    int outcomes[ACCESS_WRITE + 1] = {0};
    for (int round = 0; round < 5000; round++) {
        struct sample sample = random_sample();
        rule_set rules = make_rules(sample.list, ARRAY_LENGTH(sample.list));
        for (int probe = 0; probe < 8; probe++) {
            const char *path = random_path(4);
            struct decision decision = rules_decide(&rules, path);
            assert_int_equal(decision.access, model(&sample, path));
            assert_true(!decision.rule || path_within(path, decision.rule->path));
            outcomes[decision.access]++;
        }
    }
    ARRAY_EACH (count, outcomes)
        assert_true(*count > 500);
}

DEFINE_TEST(the_order_of_adding_makes_no_difference)
{
    for (int round = 0; round < 2000; round++) {
        struct sample sample = random_sample();
        rule_set first = make_rules(sample.list, ARRAY_LENGTH(sample.list));
        ARRAY_EACH (rule, sample.list) {
            struct rule *other = &RANDOM_ITEM(sample.list);
            struct rule moved = *rule;
            *rule = *other;
            *other = moved;
        }
        rule_set second = make_rules(sample.list, ARRAY_LENGTH(sample.list));
        assert_int_equal(first.count, second.count);
        for (size_t i = 0; i < first.count; i++) {
            assert_string_equal(first.items[i].path, second.items[i].path);
            assert_int_equal(first.items[i].kind, second.items[i].kind);
            assert_int_equal(first.items[i].flags, second.items[i].flags);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(no_rules_deny_everything),
        TEST(a_usual_policy_decides_and_names_the_reason),
        TEST(twins_merge_and_keep_the_origin_of_the_stronger),
        TEST(decisions_agree_with_the_model),
        TEST(the_order_of_adding_makes_no_difference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
