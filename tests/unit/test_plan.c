#include "support.h"

#include "base/path.h"
#include "sandbox/linux/kernel.h"
#include "sandbox/linux/plan.h"

#include <sys/stat.h>

#define RIGHT(name) LANDLOCK_ACCESS_FS_##name
#define PLAN(abi, ...)                                                                             \
    plan_for(abi, (const struct rule[]){__VA_ARGS__},                                              \
             sizeof((const struct rule[]){__VA_ARGS__}) / sizeof(struct rule))
#define RULE(path, kind, flags) ((struct rule){path, RULE_##kind, flags, "test"})
#define READ_ALL RULE("/", READ, RULE_IMPLIED)

/* In the imagined file system, a path's spelling says what is there. */
static mode_t type_of(const char *path)
{
    if (strstr(path, "/missing") || strstr(path, "/a-"))
        return 0;
    return strcmp(path_name(path), "file") == 0 ? S_IFREG : S_IFDIR;
}

static struct plan plan_for(int abi, const struct rule *list, size_t count)
{
    struct arena *arena = &fixture.arena;
    struct resolved *resolved = arena_alloc(arena, sizeof *resolved);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(rules_add(arena, &resolved->rules, list[i], &fixture.error), 0);
    const char *previous = "";
    VECTOR_EACH (rule, &resolved->rules) {
        struct node node = {.path = rule->path, .type = type_of(rule->path)};
        if (strcmp(rule->path, previous) != 0)
            assert_true(VECTOR_PUSH(arena, &resolved->nodes, node));
        previous = rule->path;
    }
    assert_true(VECTOR_PUSH(arena, &resolved->sockets, "/run/lookup"));
    struct plan plan;
    struct host host = {.landlock_abi = abi};
    assert_int_equal(plan_make(arena, resolved, &host, &plan, &fixture.error), 0);
    return plan;
}

/* As in the kernel: the rights of all rules above a path add up, and unhandled ones are free. */
static bool floor_allows(const struct plan *plan, const char *path, uint64_t right)
{
    uint64_t rights = ~plan->floor.handled;
    VECTOR_EACH (rule, &plan->floor.rules)
        if (path_within(path, rule->path))
            rights |= rule->rights;
    return (rights & right) == right;
}

/* As in the kernel: a later mount hides an earlier one. */
static enum access mounted_access(const struct plan *plan, const char *path)
{
    enum access access = plan->all_writable ? ACCESS_WRITE : ACCESS_READ;
    VECTOR_EACH (mount, &plan->mounts)
        if (path_within(path, mount->node->path))
            access = mount->access;
    return access;
}

static enum access enforced_access(const struct plan *plan, const char *path)
{
    enum access access = mounted_access(plan, path);
    if (access >= ACCESS_READ && !floor_allows(plan, path, RIGHT(READ_FILE) | RIGHT(READ_DIR)))
        return ACCESS_DENIED;
    if (access == ACCESS_WRITE && !floor_allows(plan, path, RIGHT(WRITE_FILE) | RIGHT(REMOVE_DIR)))
        return ACCESS_READ;
    return access;
}

static const struct guard *guard_over(const struct plan *plan, const char *path)
{
    const struct guard *deepest = NULL;
    VECTOR_EACH (guard, &plan->guards)
        if (path_within(path, guard->cover.node->path))
            deepest = guard;
    return deepest;
}

DEFINE_TEST(read_only_needs_no_mount_and_no_trap)
{
    struct plan plan = PLAN(ABI_RESOLVE_UNIX, READ_ALL);
    assert_int_equal(plan.mounts.count, 0);
    assert_int_equal(plan.traps, 0);
    assert_false(floor_allows(&plan, "/home", RIGHT(WRITE_FILE)));
    assert_true(floor_allows(&plan, "/dev/null", RIGHT(WRITE_FILE)));
    assert_true(floor_allows(&plan, POLICY_SCRATCH, RIGHT(MAKE_DIR) | RIGHT(MAKE_REG)));
}

DEFINE_TEST(a_workspace_traps_names_but_not_new_files)
{
    struct plan plan =
        PLAN(ABI_RESOLVE_UNIX, READ_ALL, RULE("/tmp", WRITE, RULE_TEMPORARY), RULE("/w", WRITE, 0),
             RULE("/w/.git", PROTECT, 0), RULE("/w/missing", PROTECT, RULE_INERT_AS_FILE));
    assert_int_equal(plan.traps, TRAP_NAMES);
    assert_int_equal(plan.mounts.count, 3);
    assert_true(floor_allows(&plan, "/w", RIGHT(MAKE_REG)));
    assert_false(floor_allows(&plan, "/w", RIGHT(MAKE_DIR)));
    assert_true(floor_allows(&plan, "/tmp", RIGHT(MAKE_DIR) | RIGHT(MAKE_SYM)));
}

DEFINE_TEST(a_missing_name_that_counts_as_a_file_traps_new_files)
{
    struct plan plan =
        PLAN(ABI_RESOLVE_UNIX, READ_ALL, RULE("/w", WRITE, 0), RULE("/w/missing", PROTECT, 0));
    assert_int_equal(plan.traps, TRAP_NAMES | TRAP_NEW_FILES);
    assert_false(floor_allows(&plan, "/w", RIGHT(MAKE_REG)));
}

DEFINE_TEST(a_workspace_gains_no_right_from_a_temporary_folder_around_it)
{
    static const char *const folders[] = {"/tmp", POLICY_SCRATCH};
    ARRAY_EACH (folder, folders) {
        const char *workspace = TEXT("%s/w", *folder);
        struct plan plan =
            PLAN(ABI_SCOPES, READ_ALL, RULE("/tmp", WRITE, RULE_TEMPORARY),
                 RULE(workspace, WRITE, 0), RULE(TEXT("%s/missing", workspace), PROTECT, 0));
        assert_int_equal(enforced_access(&plan, workspace), ACCESS_WRITE);
        assert_false(floor_allows(&plan, workspace, RIGHT(MAKE_DIR)));
        assert_false(floor_allows(&plan, workspace, RIGHT(MAKE_REG)));
    }
}

DEFINE_TEST(a_secret_file_outside_the_roots_is_withheld_by_the_floor_too)
{
    struct plan plan =
        PLAN(ABI_SCOPES, READ_ALL, RULE("/home/file", HIDE, 0), RULE("/home/keys", HIDE, 0),
             RULE("/w", WRITE, RULE_IMPLIED), RULE("/w/file", HIDE, 0));
    assert_int_equal(plan.floor.unreadable.count, 1);
    assert_string_equal(plan.floor.unreadable.items[0], "/home/file");
    assert_true(plan.floor.handled & RIGHT(READ_FILE));
    assert_int_equal(plan.watched.count, 3);
}

DEFINE_TEST(the_hosts_proc_and_dev_are_never_mounted)
{
    struct plan plan =
        PLAN(ABI_SCOPES, RULE("/", DENY, 0), RULE("/proc/1", READ, 0), RULE("/dev", READ, 0));
    assert_int_equal(plan.mounts.count, 0);
}

static struct plan random_plan(int abi)
{
    static const struct rule bases[] = {
        {"/", RULE_READ, RULE_IMPLIED, "base"},
        {"/", RULE_READ, RULE_IMPLIED, "base"},
        {"/", RULE_WRITE, RULE_IMPLIED, "base"},
        {"/", RULE_DENY, 0, "base"},
    };
    static const struct rule shapes[] = {
        {.kind = RULE_READ},
        {.kind = RULE_READ, .flags = RULE_IMPLIED},
        {.kind = RULE_WRITE},
        {.kind = RULE_WRITE, .flags = RULE_IMPLIED},
        {.kind = RULE_WRITE, .flags = RULE_TEMPORARY},
        {.kind = RULE_DENY},
        {.kind = RULE_DENY, .flags = RULE_BINDING},
        {.kind = RULE_PROTECT},
        {.kind = RULE_PROTECT, .flags = RULE_INERT_AS_FILE},
        {.kind = RULE_HIDE},
        {.kind = RULE_SHOW},
    };
    struct rule list[9] = {RANDOM_ITEM(bases)};
    for (size_t count = 1; count < ARRAY_LENGTH(list);) {
        struct rule rule = RANDOM_ITEM(shapes);
        rule.path = random_path(3);
        if (!rule.path[1])
            continue;
        if (random_below(6) == 0)
            rule.path = TEXT("%s/file", rule.path);
        /* Resolving refuses a missing root. */
        if (rule.kind != RULE_WRITE || type_of(rule.path))
            list[count++] = rule;
    }
    return plan_for(abi, list, ARRAY_LENGTH(list));
}

static void require(bool holds, const struct plan *plan, const char *path, const char *claim)
{
    if (holds)
        return;
    VECTOR_EACH (rule, &plan->resolved->rules)
        print_error("%s: kind %d, flags %#x\n", rule->path, rule->kind, rule->flags);
    fail_msg("%s: not so that %s", path, claim);
}

#define REQUIRE(claim) require(claim, plan, path, #claim)

/* Access changes only at a node, so the nodes stand for all paths. */
static void check_random_plans(void (*check)(const struct plan *, const char *, enum access))
{
    for (int round = 0; round < 5000; round++) {
        struct plan plan = random_plan(ABI_REFER + (int)random_below(ABI_RESOLVE_UNIX));
        VECTOR_EACH (node, &plan.resolved->nodes)
            check(&plan, node->path, rules_decide(&plan.resolved->rules, node->path).access);
    }
}

static void check_existing(const struct plan *plan, const char *path, enum access decided)
{
    if (type_of(path))
        REQUIRE(enforced_access(plan, path) == decided);
}

DEFINE_TEST(what_exists_gets_the_access_that_the_rules_give)
{
    check_random_plans(check_existing);
}

static void check_missing(const struct plan *plan, const char *path, enum access decided)
{
    if (type_of(path) || decided == ACCESS_WRITE || mounted_access(plan, path) != ACCESS_WRITE)
        return;
    const struct guard *guard = guard_over(plan, path);
    REQUIRE(guard && mounted_access(plan, guard->tree) == ACCESS_WRITE);
    REQUIRE(!floor_allows(plan, path, RIGHT(MAKE_DIR)));
    REQUIRE(!floor_allows(plan, path, RIGHT(MAKE_SYM)));
    if (guard && !guard->cover.inert_as_file)
        REQUIRE(!floor_allows(plan, path, RIGHT(MAKE_REG)));
}

DEFINE_TEST(what_is_missing_and_not_writable_cannot_be_made_without_the_broker)
{
    check_random_plans(check_missing);
}

static void check_traps(const struct plan *plan, const char *path, enum access decided)
{
    if (decided != ACCESS_WRITE)
        return;
    REQUIRE(floor_allows(plan, path, RIGHT(MAKE_DIR)) || plan->traps & TRAP_NAMES);
    REQUIRE(floor_allows(plan, path, RIGHT(MAKE_REG)) || plan->traps & TRAP_NEW_FILES);
    REQUIRE(floor_allows(plan, path, RIGHT(TRUNCATE) | RIGHT(REFER) | RIGHT(REMOVE_FILE)));
}

DEFINE_TEST(each_right_withheld_in_a_root_has_its_trap)
{
    check_random_plans(check_traps);
}

static void check_unreadable(const struct plan *plan, const char *path, enum access decided)
{
    bool holds_one = false;
    VECTOR_EACH (file, &plan->floor.unreadable) {
        holds_one |= path_within(*file, path);
        if (strcmp(*file, path) == 0)
            REQUIRE(decided < ACCESS_READ);
        /* A file made later beside the way down would have no rule, and be unreadable. */
        if (path_within(*file, path))
            REQUIRE(decided != ACCESS_WRITE);
    }
    REQUIRE(floor_splits(&plan->floor, path) == holds_one);
}

DEFINE_TEST(the_floor_withholds_reading_only_from_secrets_outside_the_roots)
{
    check_random_plans(check_unreadable);
}

DEFINE_TEST(each_abi_gets_only_what_it_knows_and_traps_for_the_rest)
{
    /* How many file rights each ABI has, from the kernel's documentation. */
    static const int known_bits[] = {0, 13, 14, 15, 15, 16, 16, 16, 16, 17};
    for (int abi = 2; abi < (int)ARRAY_LENGTH(known_bits); abi++) {
        for (int round = 0; round < 100; round++) {
            struct plan plan = random_plan(abi);
            assert_int_equal(plan.floor.handled >> known_bits[abi], 0);
            VECTOR_EACH (rule, &plan.floor.rules)
                assert_int_equal(rule->rights & ~plan.floor.handled, 0);
            assert_int_equal(!(plan.floor.handled & RIGHT(TRUNCATE)), abi < 3);
            assert_int_equal(plan.floor.scoped == 0, abi < 6);
            assert_int_equal(!(plan.traps & TRAP_SOCKETS), abi >= 9);
            assert_int_equal(floor_allows(&plan, "/run/docker.sock", RIGHT(RESOLVE_UNIX)), abi < 9);
            assert_true(floor_allows(&plan, "/run/lookup", RIGHT(RESOLVE_UNIX)));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(read_only_needs_no_mount_and_no_trap),
        TEST(a_workspace_traps_names_but_not_new_files),
        TEST(a_missing_name_that_counts_as_a_file_traps_new_files),
        TEST(a_workspace_gains_no_right_from_a_temporary_folder_around_it),
        TEST(a_secret_file_outside_the_roots_is_withheld_by_the_floor_too),
        TEST(the_hosts_proc_and_dev_are_never_mounted),
        TEST(what_exists_gets_the_access_that_the_rules_give),
        TEST(what_is_missing_and_not_writable_cannot_be_made_without_the_broker),
        TEST(each_right_withheld_in_a_root_has_its_trap),
        TEST(the_floor_withholds_reading_only_from_secrets_outside_the_roots),
        TEST(each_abi_gets_only_what_it_knows_and_traps_for_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
