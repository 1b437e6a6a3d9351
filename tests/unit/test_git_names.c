#include "support.h"

#include "git/arguments.h"
#include "git/leftovers.h"
#include "policy/git_names.h"
#include "policy/rules.h"

DEFINE_TEST(names_have_their_kinds)
{
    static const struct {
        const char *name;
        enum git_name kind;
    } cases[] = {
        {"", GIT_NAME_CLOSED},
        {"HEAD", GIT_NAME_KEPT},
        {"HEAD.lock", GIT_NAME_OPEN},
        {"HEAD.lock.lock", GIT_NAME_CLOSED},
        {"head", GIT_NAME_CLOSED},
        {"index.stash.12.lock", GIT_NAME_OPEN},
        {"index/below", GIT_NAME_CLOSED},
        {"refs", GIT_NAME_KEPT},
        {"refs/heads/config", GIT_NAME_OPEN},
        {"refsx", GIT_NAME_CLOSED},
        {"objects", GIT_NAME_CLOSED},
        {"objects/0f/tmp_obj_abcdef", GIT_NAME_OPEN},
        {"objects/info", GIT_NAME_FOLDER},
        {"objects/info/alternates", GIT_NAME_CLOSED},
        {"modules/lib/refs/heads/main", GIT_NAME_CLOSED},
        {"commondir", GIT_NAME_CLOSED},
        {"worktrees/new", GIT_NAME_FOLDER},
        {"worktrees/new/HEAD", GIT_NAME_OPEN},
        {"worktrees/new/commondir", GIT_NAME_COMMONDIR},
        {"worktrees/new/objects", GIT_NAME_CLOSED},
        {"worktrees/new/worktrees/more", GIT_NAME_CLOSED},
    };
    ARRAY_EACH (example, cases)
        if (git_name_kind(example->name) != example->kind)
            fail_msg("%s is of kind %d", example->name, git_name_kind(example->name));
}

/* Nor can a rename bring one in, since what may be renamed to holds none. */
DEFINE_TEST(what_git_acts_on_is_closed_with_all_below_it)
{
    static const char *const folders[] = {"", "worktrees/a/", "worktrees/refs/", "modules/a/"};
    static const char *const names[] = {"config",          "config.worktree",         "hooks",
                                        "info/attributes", "objects/info/alternates", "remotes",
                                        "info/grafts"};
    static const char *const endings[] = {"", ".lock", "/refs", "/HEAD", "/logs/x", "_HEAD"};
    for (int round = 0; round < 1000; round++) {
        char *name = TEXT("%s%s%s", RANDOM_ITEM(folders), RANDOM_ITEM(names), RANDOM_ITEM(endings));
        assert_int_equal(git_name_kind(name), GIT_NAME_CLOSED);
        for (char *slash; (slash = strrchr(name, '/'));) {
            *slash = '\0';
            enum git_name kind = git_name_kind(name);
            assert_true(kind == GIT_NAME_CLOSED || kind == GIT_NAME_FOLDER);
        }
    }
}

DEFINE_TEST(the_rule_yields_to_deeper_ones_and_never_gives_full_access)
{
    static const struct rule list[] = {
        {"/", RULE_READ, RULE_IMPLIED, ""},
        {"/w", RULE_WRITE, RULE_IMPLIED, ""},
        {"/w/.git", RULE_PROTECT, 0, ""},
        {"/w/.git", RULE_GIT, 0, ""},
        {"/w/.git/logs/hooks", RULE_PROTECT, 0, ""},
        {"/w/.git/refs/kept", RULE_READ, 0, ""},
        {"/w/.git/worktrees/users", RULE_GIT, 0, ""},
        {"/outside", RULE_GIT, 0, ""},
        {"/denied", RULE_DENY, 0, ""},
        {"/denied/.git", RULE_GIT, 0, ""},
        {"/hidden", RULE_HIDE, 0, ""},
        {"/hidden/.git", RULE_GIT, 0, ""},
    };
    static const struct {
        const char *path;
        bool opened;
    } cases[] = {
        {"/w/.git", false},
        {"/w/.git/index", true},
        {"/w/.git/logs/hooks/pre-commit", false},
        {"/w/.git/refs/kept/a", false},
        {"/w/.git/worktrees/users", false},
        {"/w/.git/worktrees/users/index", true},
        {"/w/.git/worktrees/users/gitdir", false},
        {"/w/.git/worktrees/new/gitdir", true},
        {"/outside/index", true},
        {"/denied/.git/index", false},
        {"/hidden/.git/index", false},
    };
    rule_set rules = {0};
    ARRAY_EACH (rule, list)
        assert_int_equal(rules_add(&fixture.arena, &rules, *rule, &fixture.error), 0);
    ARRAY_EACH (example, cases) {
        struct decision decision = rules_decide(&rules, example->path);
        assert_int_not_equal(decision.access, ACCESS_WRITE);
        assert_int_equal(decision_allows_changes(decision), example->opened);
    }
}

#define WHOLE(text) text, sizeof(text) - 1

DEFINE_TEST(leftovers_are_recognised)
{
    assert_true(git_todo_has_exec(WHOLE("pick 1 a\r\n\t exec id\r\n")));
    assert_true(git_todo_has_exec(WHOLE("# \0\nx id")));
    assert_false(git_todo_has_exec(WHOLE("pick 1 exec\n# exec id\n\n")));
    assert_false(git_head_is_broken(WHOLE("ref: refs/heads/main\n")));
    assert_false(git_head_is_broken(WHOLE("0123456789012345678901234567890123456789\n")));
    assert_true(git_head_is_broken(WHOLE("ref: main\n")));
    assert_true(git_head_is_broken(WHOLE("")));
}

DEFINE_TEST(the_subcommand_follows_the_options)
{
    assert_string_equal(git_subcommand(WHOLE("/bin/git\0-C\0status\0--bare\0add\0diff\0")), "add");
    assert_string_equal(git_subcommand(WHOLE("git\0-c\0-C\0status\0")), "status");
    assert_string_equal(git_subcommand(WHOLE("tig\0status\0")), "");
    assert_string_equal(git_subcommand(WHOLE("git\0-C")), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(names_have_their_kinds),
        TEST(what_git_acts_on_is_closed_with_all_below_it),
        TEST(the_rule_yields_to_deeper_ones_and_never_gives_full_access),
        TEST(leftovers_are_recognised),
        TEST(the_subcommand_follows_the_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
