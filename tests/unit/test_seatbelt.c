#include "seatbelt.h"
#include "support.h"

#include "base/path.h"
#include "policy/git_names.h"
#include "sandbox/seatbelt/git_audit.h"
#include "sandbox/seatbelt/trial.h"

#include <unistd.h>

#define SCRATCH SEATBELT_FOLDER "/" SEATBELT_SCRATCH
#define FILE_TYPE "REGULAR-FILE"

static struct policy policy;
static struct resolved resolved;
static struct profile profile;
static const struct form *rules;

static void begin(void)
{
    seatbelt_forget();
    policy = (struct policy){0};
    resolved = (struct resolved){0};
}

static int finish(void **state)
{
    begin();
    return fixture_close(state);
}

static void add(const char *path, enum rule_kind kind, unsigned flags)
{
    struct rule rule = {path, kind, flags, "a test"};
    assert_int_equal(rules_add(&fixture.arena, &resolved.rules, rule, &fixture.error), 0);
}

static int try_to_compile(void)
{
    return profile_preview(&fixture.arena, &policy, &resolved, &profile, &fixture.error);
}

static void compile(void)
{
    assert_int_equal(try_to_compile(), 0);
    rules = seatbelt_parse(&profile);
}

static void add_workspace(void)
{
    add("/", RULE_READ, RULE_IMPLIED);
    add("/w", RULE_WRITE, RULE_IMPLIED);
    add("/w/.git", RULE_PROTECT, 0);
}

static bool may(const char *operation, const char *path, const char *type)
{
    return seatbelt_allows(rules, (struct act){operation, path, .type = type});
}

static bool may_connect(const char *protocol, const char *place)
{
    bool is_path = place[0] == '/';
    return seatbelt_allows(rules, (struct act){"network-outbound", is_path ? place : NULL, NULL,
                                               "remote", protocol, .address = place});
}

static bool may_use(const char *operation, const char *name)
{
    return seatbelt_allows(rules, (struct act){operation, "/dev/tty", .name = name});
}

static const char *with_git_name(const char *path)
{
    static const char *const names[] = {"HEAD",
                                        "HEAD.lock",
                                        "HEADs",
                                        "HEAD/x",
                                        "index",
                                        "index.lock",
                                        "indexXlock",
                                        "config",
                                        "config.lock",
                                        "hooks",
                                        "hooks/pre-commit",
                                        "commondir",
                                        "refs",
                                        "refs/heads",
                                        "refs/heads/x.lock",
                                        "refsx",
                                        "logs/HEAD",
                                        "objects",
                                        "objects/ab",
                                        "objects/ab/cd",
                                        "objects/abc",
                                        "objects/pack/p",
                                        "objects/tmp_obj_1/x",
                                        "objects/info",
                                        "objects/info/alternates",
                                        "objects/info/packs_abcdef",
                                        "objects/info/packs_abcde/",
                                        "index.stash.12",
                                        "index.stash.x",
                                        "sharedindex.1",
                                        "sharedindex.1/x",
                                        "info/refs",
                                        "info/exclude",
                                        "lfs/tmp/x",
                                        "worktrees/new",
                                        "worktrees/new/HEAD",
                                        "modules/m/HEAD",
                                        "objects/bitmap-ref-tips_abcdef",
                                        "lfs/incomplete",
                                        "ADD_EDIT.patch",
                                        "ADD_EDITxpatch"};
    char joined[PATH_MAX];
    assert_true(path_tidy(joined, path, RANDOM_ITEM(names)));
    return TEXT("%s", joined);
}

static void add_random_rules(void)
{
    static const unsigned flags[] = {0, 0, RULE_IMPLIED, RULE_TEMPORARY, RULE_BY_NAME, RULE_GLOB};
    if (random_below(4))
        add("/", RULE_READ, RULE_IMPLIED);
    for (size_t count = random_below(10); count > 0; count--) {
        enum rule_kind kind = (enum rule_kind)random_below(RULE_SHOW + 1);
        const char *path = random_path(3);
        add(random_below(5) ? path : with_git_name(path), kind,
            kind == RULE_DENY && !random_below(4) ? RULE_BINDING : RANDOM_ITEM(flags));
    }
}

/* Less than on Linux: no new worktree, and no folder that holds closed names too. */
static bool git_may_change(struct decision decision, const char *path)
{
    const char *name = decision.git ? path_below(path, decision.git->path) : NULL;
    return name && strncmp(name, "worktrees/", strlen("worktrees/")) != 0 &&
           git_name_kind(name) != GIT_NAME_FOLDER;
}

static bool is_changeable(const char *path)
{
    struct decision decision = rules_decide(&resolved.rules, path);
    return decision.access == ACCESS_WRITE || git_may_change(decision, path);
}

static void check(bool holds, const char *what, const char *path)
{
    if (holds)
        return;
    VECTOR_EACH (rule, &resolved.rules)
        print_message("%s %s %u\n", rule_kind_name(rule->kind), rule->path, rule->flags);
    fail_msg("the profile is wrong about %s %s", what, path);
}

static bool has_rule_within(const char *path)
{
    VECTOR_EACH (rule, &resolved.rules)
        if (path_within(rule->path, path))
            return true;
    return false;
}

static void check_path(const char *path)
{
    struct decision decision = rules_decide(&resolved.rules, path);
    bool changes = is_changeable(path);
    /* The loader needs to list the root folder. */
    check(may("file-read-data", path, FILE_TYPE) == (decision.access >= ACCESS_READ || !path[1]),
          "reading", path);
    check(may("file-write-data", path, FILE_TYPE) == changes, "writing", path);
    check(may("file-write-mode", path, "DIRECTORY") == changes, "the mode of", path);
    check(may("file-link", path, FILE_TYPE) == changes, "linking", path);
    bool makes = may("file-write-create", path, FILE_TYPE);
    bool links = may("file-write-create", path, "SYMLINK");
    bool removes = may("file-write-unlink", path, FILE_TYPE);
    bool is_refs = decision.git && strcmp(path_below(path, decision.git->path), "refs") == 0;
    check(changes || !(makes || links || removes), "names at", path);
    check(!is_refs || !removes, "removing", path);
    if (has_rule_within(path))
        return;
    check(makes == changes && links == (decision.access == ACCESS_WRITE), "making", path);
    check(removes == changes || strcmp(path_name(path), "refs") == 0, "removing", path);
}

DEFINE_TEST(a_profile_agrees_with_the_rules)
{
    size_t through_git = 0;
    for (int round = 0; round < 1000; round++) {
        begin();
        add_random_rules();
        compile();
        for (int i = 0; i < 60; i++) {
            const char *path = i % 2 ? random_path(4) : with_git_name(random_path(2));
            through_git += git_may_change(rules_decide(&resolved.rules, path), path);
            check_path(path);
        }
    }
    assert_true(through_git > 200);
}

DEFINE_TEST(no_rename_takes_a_path_out_from_under_its_limit)
{
    size_t pinned = 0;
    for (int round = 0; round < 1000; round++) {
        begin();
        add_random_rules();
        compile();
        VECTOR_EACH (rule, &resolved.rules) {
            char above[PATH_MAX];
            path_copy(above, rule->path);
            bool is_limited = !is_changeable(rule->path) && rule->kind != RULE_GIT;
            while (is_limited && path_to_parent(above) && above[1]) {
                if (rules_decide(&resolved.rules, above).access != ACCESS_WRITE)
                    continue;
                pinned++;
                check(!may("file-write-unlink", above, "DIRECTORY"), "moving", above);
                check(!may("file-write-create", above, "DIRECTORY"), "replacing", above);
            }
        }
    }
    assert_true(pinned > 20);
}

DEFINE_TEST(limits_hold_in_every_spelling)
{
    add_workspace();
    add("/w/.agents", RULE_PROTECT, 0);
    add("/w/tools/hooks", RULE_PROTECT, 0);
    add("/Users/me/.ssh", RULE_HIDE, 0);
    assert_true(VECTOR_PUSH(&fixture.arena, &resolved.missing_secrets, "/Users/me/.netrc"));
    compile();
    assert_true(may("file-write-create", "/w/.github", "DIRECTORY"));
    assert_true(may("file-write-create", "/w/xgit", "DIRECTORY"));
    assert_false(may("file-write-create", "/w/.GiT", "DIRECTORY"));
    assert_false(may("file-write-create", "/w/Tools", "SYMLINK"));
    assert_false(may("file-write-create", "/w/.agent\xC5\xBF/x", "DIRECTORY"));
    assert_true(may("file-read-data", "/Users/me/notes", FILE_TYPE));
    assert_false(may("file-read-data", "/users/ME/.SSH/id", FILE_TYPE));
    assert_false(may("file-read-data", "/System/Volumes/Data/Users/me/.ssh/id", FILE_TYPE));
    assert_false(may("file-read-data", "/Users/me/.netrc", FILE_TYPE));
    assert_false(may("file-clone", "/Users/me", "DIRECTORY"));
}

DEFINE_TEST(a_single_name_is_no_symlink_and_gets_protected_names)
{
    add_workspace();
    add("/h/.tool", RULE_WRITE, RULE_BY_NAME);
    compile();
    assert_true(may("file-write-create", "/h/.tool", "DIRECTORY"));
    assert_true(may("file-write-unlink", "/h/.tool", FILE_TYPE));
    assert_true(may("file-write-create", "/h/.tool/x", FILE_TYPE));
    assert_false(may("file-write-create", "/h/.tool", "SYMLINK"));
    assert_false(may("file-write-create", "/h/.tool2", FILE_TYPE));
    assert_false(may("file-write-create", "/h/.tool/.codex", "DIRECTORY"));
    assert_false(may("file-write-unlink", "/w", "DIRECTORY"));
}

DEFINE_TEST(no_name_becomes_syntax)
{
    const char *root = "/q\")) (allow default) ;\n.*[a]|(\\^$+?{1}";
    add("/", RULE_READ, RULE_IMPLIED);
    add(root, RULE_WRITE, 0);
    add(TEXT("%s/.git", root), RULE_PROTECT, 0);
    add(TEXT("%s/.git", root), RULE_GIT, 0);
    compile();
    assert_null(strstr(profile.text, "/q"));
    assert_true(may("file-write-data", TEXT("%s/.git/index", root), FILE_TYPE));
    assert_false(may("file-write-data", TEXT("%s/.GIT/config", root), FILE_TYPE));
    assert_false(may("file-write-data", "/qa", FILE_TYPE));
}

DEFINE_TEST(a_long_path_works_or_is_refused)
{
    char name[201] = "";
    memset(name, 'x', sizeof name - 1);
    const char *root = TEXT("/%s/%s/%s", name, name, name);
    add(root, RULE_WRITE, 0);
    add(TEXT("%s/.git", root), RULE_PROTECT, 0);
    compile();
    assert_true(may("file-write-create", TEXT("%s/git", root), "DIRECTORY"));
    assert_false(may("file-write-create", TEXT("%s/.GIT", root), "DIRECTORY"));
    add(TEXT("%s%s", root, root), RULE_DENY, 0);
    assert_int_equal(try_to_compile(), -1);
    assert_contains(fixture.error.message, "too long");
}

static void add_random_ports(port_list *ports, uint16_t first)
{
    for (uint16_t port = first; port < first + 3; port++)
        if (!random_below(3))
            assert_true(VECTOR_PUSH(&fixture.arena, ports, (struct port_rule){port, "a test"}));
}

DEFINE_TEST(only_the_proxy_and_named_ports_are_reached)
{
    for (int round = 0; round < 200; round++) {
        begin();
        struct reach *reach = &policy.reach;
        bool all = policy.network = !random_below(4);
        bool denied = !random_below(4);
        reach->filtered = random_below(2);
        add_random_ports(&reach->ports, 1);
        add_random_ports(&reach->published, 4);
        if (denied)
            assert_true(
                VECTOR_PUSH(&fixture.arena, &reach->domains,
                            (struct domain_rule){"localhost", DOMAIN_DENY, "a test", false}));
        compile();
        assert_int_equal(may_connect("tcp", "example.com:1"), all);
        assert_int_equal(may_connect("tcp", "localhost:PORT"), all || reach->filtered);
        assert_int_equal(may_connect("unix-socket", "/private/var/run/mDNSResponder"), all);
        assert_false(may_connect("unix-socket", "/private/var/run/docker.sock"));
        for (uint16_t port = 1; port < 8; port++) {
            const char *address = TEXT("localhost:%u", port);
            bool serves = port_find(&reach->published, port);
            bool allowed = reach_decide_port(reach, port).admission == ADMISSION_ALLOWED;
            struct act bind = {"network-bind", .side = "local", "tcp", address};
            assert_int_equal(may_connect("tcp", address), all || allowed || (serves && !denied));
            assert_int_equal(may_connect("udp", address), all);
            assert_int_equal(seatbelt_allows(rules, bind), all || serves);
        }
    }
}

DEFINE_TEST(only_named_sockets_and_devices_are_reached)
{
    static const char *const paths[] = {"/w/run/a", "/w/run/b", "/s", "/dev/disk0", "/dev/cu.usb"};
    for (int round = 0; round < 50; round++) {
        bool named[ARRAY_LENGTH(paths)];
        begin();
        add_workspace();
        for (size_t i = 0; i < ARRAY_LENGTH(paths); i++)
            if ((named[i] = random_below(2)))
                assert_true(
                    VECTOR_PUSH(&fixture.arena, &resolved.passages,
                                (struct node){paths[i], .type = i < 3 ? S_IFSOCK : S_IFCHR}));
        compile();
        for (size_t i = 0; i < ARRAY_LENGTH(paths); i++)
            assert_int_equal(i < 3 ? may_connect("unix-socket", paths[i])
                                   : may("file-read-data", paths[i], "CHARACTER-DEVICE"),
                             named[i]);
        assert_int_equal(may("file-write-unlink", "/w/run", "DIRECTORY"), !named[0] && !named[1]);
    }
}

DEFINE_TEST(no_socket_of_the_hosts_can_pass_for_an_own_one)
{
    add_workspace();
    add("/private/tmp", RULE_WRITE, RULE_TEMPORARY);
    compile();
    assert_true(may_connect("unix-socket", SCRATCH "/own"));
    assert_true(may("file-write-unlink", SCRATCH "/own", "SOCKET"));
    assert_false(may_connect("unix-socket", SCRATCH "/moved/agent"));
    assert_false(may("file-write-unlink", "/private/tmp/agent", "SOCKET"));
    assert_false(may("file-link", "/private/tmp/agent", "SOCKET"));
    assert_false(may("file-write-unlink", SCRATCH, "DIRECTORY"));
    assert_false(may("file-write-unlink", SEATBELT_FOLDER, "DIRECTORY"));
    /* What the self-test tries */
    assert_false(may("file-write-data", SEATBELT_FOLDER "/written", FILE_TYPE));
    assert_false(may_connect("unix-socket", SEATBELT_FOLDER "/socket"));
}

DEFINE_TEST(the_side_doors_are_shut)
{
    add("/", RULE_WRITE, 0);
    compile();
    assert_true(may_use("signal", "same-sandbox"));
    assert_false(may_use("signal", "others"));
    assert_true(may_use("file-ioctl", "TIOCGWINSZ"));
    assert_false(may_use("file-ioctl", "TIOCSTI"));
    assert_false(may_use("system-fcntl", "110"));
    assert_true(may_use("sysctl-read", "hw.optional.arm64"));
    assert_false(may_use("sysctl-read", "kern.procargs2.1"));
    assert_false(may_use("mach-lookup", "com.apple.SecurityServer"));
    assert_false(may_use("appleevent-send", NULL));
    assert_false(may_use("lsopen", NULL));
    assert_true(may("file-write-data", "/dev/null", "CHARACTER-DEVICE"));
    assert_false(may("file-read-data", "/dev/ttys001", "CHARACTER-DEVICE"));
}

DEFINE_TEST(the_self_test_fails_where_nothing_is_refused)
{
    struct trial trial;
    assert_int_equal(trial_open(&trial, ".", false, &fixture.error), 0);
    assert_int_equal(trial_expect_freedom(&trial, &fixture.error), 0);
    assert_int_equal(trial_expect_refusal(&trial, &fixture.error), -1);
    assert_contains(fixture.error.message, "did not refuse to write a file (it worked)");
    trial.folder = "missing";
    assert_int_equal(trial_expect_refusal(&trial, &fixture.error), -1);
    trial.folder = ".";
    trial_close(&trial);
    assert_int_equal(trial_expect_freedom(&trial, &fixture.error), -1);
    assert_contains(fixture.error.message, "can't connect to a unix socket even without");
}

static const char *audit(void)
{
    string_list notices = {0};
    git_audit(&fixture.arena, &resolved.rules, &notices);
    return notices.count ? notices.items[0] : "";
}

DEFINE_TEST(the_audit_names_a_lost_head_and_a_symlink_among_data)
{
    add(in_fixture(".git"), RULE_GIT, 0);
    put_file(".git/logs/refs/heads/main", "");
    put_link(".git/hooks/pre-commit", "the-users-own");
    assert_contains(audit(), "/.git/HEAD is");
    put_file(".git/HEAD", "");
    assert_string_equal(audit(), "");
    put_link(".git/logs/refs/heads/topic/x", "elsewhere");
    assert_contains(audit(), "/.git/logs/refs/heads/topic/x is");
}

#define PROFILE_TEST(function) cmocka_unit_test_setup_teardown(function, fixture_open, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROFILE_TEST(a_profile_agrees_with_the_rules),
        PROFILE_TEST(no_rename_takes_a_path_out_from_under_its_limit),
        PROFILE_TEST(limits_hold_in_every_spelling),
        PROFILE_TEST(a_single_name_is_no_symlink_and_gets_protected_names),
        PROFILE_TEST(no_name_becomes_syntax),
        PROFILE_TEST(a_long_path_works_or_is_refused),
        PROFILE_TEST(only_the_proxy_and_named_ports_are_reached),
        PROFILE_TEST(only_named_sockets_and_devices_are_reached),
        PROFILE_TEST(no_socket_of_the_hosts_can_pass_for_an_own_one),
        PROFILE_TEST(the_side_doors_are_shut),
        PROFILE_TEST(the_self_test_fails_where_nothing_is_refused),
        PROFILE_TEST(the_audit_names_a_lost_head_and_a_symlink_among_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
