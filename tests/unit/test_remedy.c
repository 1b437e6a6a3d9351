#include "support.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/quote.h"
#include "cli/options.h"
#include "config/load.h"
#include "config/remedy.h"
#include "sandbox/resolve.h"

#include <stdio.h>

struct world {
    struct settings settings;
    struct boundary boundary;
    struct resolved resolved;
};

static void build(const struct request *request, struct world *world)
{
    if (settings_load(&fixture.arena, request, &world->settings, &fixture.error) < 0 ||
        boundary_build(&world->settings, &world->boundary, &fixture.error) < 0 ||
        resolve_policy(&fixture.arena, &world->boundary.policy, &world->resolved, &fixture.error) <
            0)
        fail_msg("%s", fixture.error.message);
}

static enum access access_in(const struct world *world, const char *path)
{
    return rules_decide(&world->resolved.rules, path).access;
}

static const char *random_place(void)
{
    static const char *const names[] = {"a",    "b",      ".config", ".cache",
                                        ".git", ".codex", ".ssh",    "work"};
    const char *path = in_fixture("home");
    for (size_t depth = 1 + random_below(3); depth > 0; depth--)
        path = TEXT("%s/%s", path, RANDOM_ITEM(names));
    return path;
}

static void check_step(struct request request, const struct world *before, const char *target)
{
    struct advisor advisor = {&fixture.arena, &before->settings, &before->boundary,
                              &before->resolved.rules, &before->resolved.git_rules};
    struct block block = {.operation = OPERATION_WRITE};
    struct remedy remedy;
    struct world after;
    path_copy(block.target, target);
    assert_true(remedy_for_block(&advisor, &block, &remedy));
    assert_int_equal(remedy.flags.count, 2);
    assert_int_equal(options_add_flags(&fixture.arena, &remedy.flags, &request, &fixture.error), 0);
    build(&request, &after);
    assert_int_equal(access_in(&after, target), ACCESS_WRITE);
    assert_int_equal(access_in(&after, in_fixture("home/other")), ACCESS_READ);
    assert_int_equal(access_in(&after, in_fixture("home/.config/other")), ACCESS_READ);
    if (!remedy.warning) {
        assert_int_equal(access_in(&after, in_fixture("home/.ssh/key")), ACCESS_HIDDEN);
        assert_int_equal(access_in(&after, in_fixture("home/work/.git/config")), ACCESS_READ);
        assert_int_equal(access_in(&after, in_fixture("home/.codex/config.toml")), ACCESS_READ);
    }
}

DEFINE_TEST(a_step_allows_its_target_and_nothing_delicate_without_a_warning)
{
    char *environment[] = {TEXT("HOME=%s", in_fixture("home")), NULL};
    struct request request = {.folder = in_fixture("home/work"), .environment = environment};
    assert_true(VECTOR_PUSH(&fixture.arena, &request.overrides,
                            "sandbox_workspace_write.exclude_slash_tmp=true"));
    put_folder("home/work/.git");
    put_folder("home/.config");
    put_file("home/.ssh/key", "");
    for (int i = 0; i < 200; i++) {
        if (i % 8 == 0)
            put_folder(random_place());
        struct world world;
        const char *target = TEXT("%s/new", random_place());
        request.mode = i % 2 ? "read-only" : "workspace-write";
        build(&request, &world);
        if (access_in(&world, target) != ACCESS_WRITE)
            check_step(request, &world, target);
    }
}

DEFINE_TEST(a_shell_reads_a_quoted_word_as_its_text)
{
    static const char *const pieces[] = {"a", "7", " ",  "'",    "\\",   "$x",    "!",
                                         "~", "*", "\n", "\x1B", "\xFF", "\u00E9"};
    const char *script = "printf %s/";
    const char *expected = "";
    for (int i = 0; i < 200; i++) {
        const char *text = "";
        for (size_t length = random_below(5); length > 0; length--)
            text = TEXT("%s%s", text, RANDOM_ITEM(pieces));
        const char *word = shell_quote(&fixture.arena, text);
        assert_false(escape_is_needed(word));
        script = TEXT("%s %s", script, word);
        expected = TEXT("%s%s/", expected, text);
    }
    put_file("script", script);
    char printed[4096] = "";
    FILE *shell = popen("bash script", "r"); // NOLINT(cert-env33-c): the shell is what is tested
    assert_true(shell && fread(printed, 1, sizeof printed - 1, shell) > 0 && pclose(shell) == 0);
    assert_string_equal(printed, expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_step_allows_its_target_and_nothing_delicate_without_a_warning),
        TEST(a_shell_reads_a_quoted_word_as_its_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
