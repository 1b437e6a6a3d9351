#include "support.h"

#include "base/path.h"
#include "policy/pattern.h"
#include "sandbox/glob.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *failure_of(const char *pattern)
{
    string_list matches = {0};
    assert_int_equal(glob_expand(&fixture.arena, pattern, 0, &matches, &fixture.error), -1);
    return fixture.error.message;
}

/* The matches of a pattern below the fixture's folder, or the error. */
static const char *found_within(const char *pattern, unsigned max_depth)
{
    string_list matches = {0};
    const char *absolute = TEXT("%s/%s", glob_escape(&fixture.arena, fixture.folder), pattern);
    if (glob_expand(&fixture.arena, absolute, max_depth, &matches, &fixture.error) < 0)
        return TEXT("%s", fixture.error.message);
    const char *shown = "";
    VECTOR_EACH (match, &matches)
        shown = TEXT("%s%s|", shown, path_below(*match, fixture.folder));
    return shown;
}

static const char *found(const char *pattern)
{
    return found_within(pattern, 0);
}

static void put_project(void)
{
    static const char *const files[] = {
        ".env", "a.env", "b.pem", "sub/c.env", "sub/deep/d.env", "venv.env/e.env",
    };
    ARRAY_EACH (file, files)
        put_file(*file, "");
}

DEFINE_TEST(patterns_are_told_from_paths)
{
    assert_true(glob_is_pattern("/a/*"));
    assert_true(glob_is_pattern("/a?"));
    assert_true(glob_is_pattern("/[ab]"));
    assert_true(glob_is_pattern("/{a,b}"));
    assert_false(glob_is_pattern("/a,b/{{template}}/c\\d"));
}

DEFINE_TEST(wildcards_match_every_kind_within_one_name)
{
    put_project();
    put_link("dangling.env", "nowhere");
    assert_string_equal(found("*.env"), ".env|a.env|dangling.env|venv.env|");
    assert_string_equal(found("?.*"), "a.env|b.pem|");
    assert_string_equal(found("[!a].{env,pem}"), "b.pem|");
    assert_string_equal(found("s**b//./*.env"), "sub/c.env|");
    assert_string_equal(found("s*/../a.env"), "sub/../a.env|");
}

DEFINE_TEST(two_stars_match_any_depth_but_not_below_a_match)
{
    put_project();
    assert_string_equal(found("**/*.env"), ".env|a.env|sub/c.env|sub/deep/d.env|venv.env|");
    assert_string_equal(found("sub/**"), "sub/c.env|sub/deep|");
    assert_string_equal(found("**/**/deep/**/**"), "sub/deep/d.env|");
}

DEFINE_TEST(overlapping_alternatives_match_once)
{
    put_project();
    assert_string_equal(found("{a.env,a.env,a*,**/a.env,sub/c.env}"), "a.env|sub/c.env|");
}

DEFINE_TEST(depth_counts_from_the_first_wildcard)
{
    put_project();
    assert_string_equal(found_within("**/?.env", 1), "a.env|");
    assert_string_equal(found_within("**/?.env", 2), "a.env|sub/c.env|venv.env/e.env|");
    assert_string_equal(found_within("sub/**/?.env", 2), "sub/c.env|sub/deep/d.env|");
}

DEFINE_TEST(only_two_stars_stop_at_symlinks)
{
    put_file("real/key", "");
    put_link("link", "real");
    put_link("real/up", "..");
    put_link("loop", "loop");
    assert_string_equal(found("**/key"), "real/key|");
    assert_string_equal(found("*/key"), "link/key|real/key|");
    assert_string_equal(found("link/**/key"), "link/key|");
}

DEFINE_TEST(escaped_text_matches_only_itself)
{
    const char *odd = "[a]*{b,c}?\\";
    put_file(TEXT("%s/key", odd), "");
    put_file("a-b-/key", "");
    const char *escaped = glob_escape(&fixture.arena, odd);
    assert_string_equal(found(TEXT("%s/*", escaped)), TEXT("%s/key|", odd));
    assert_string_equal(found(TEXT("%s*", escaped)), TEXT("%s|", odd));
}

DEFINE_TEST(a_missing_prefix_matches_nothing)
{
    put_project();
    assert_string_equal(found("missing/**/*"), "");
    assert_string_equal(found("a.env/*"), "");
}

DEFINE_TEST(bad_patterns_are_refused_with_a_fix)
{
    static const char *const unbounded[] = {"/**/x", "/*/**/x", "/**", "/../**/x", "/{a,}/**/x"};
    ARRAY_EACH (pattern, unbounded)
        assert_contains(failure_of(*pattern), "begin it with a folder, as in");
    assert_contains(failure_of("*.env"), "the glob *.env: it is not absolute");
    assert_contains(failure_of("/{,a}"), "matches / itself");
    assert_contains(found("*\\"), "ends in \\");
    assert_contains(found("*.{a,b"), "no closing }");
}

DEFINE_TEST(too_many_matches_are_an_error)
{
    put_file("first", "");
    for (int i = 0; i < GLOB_MATCH_LIMIT; i++)
        assert_int_equal(link("first", TEXT("%d", i)), 0);
    const char *folder = glob_escape(&fixture.arena, fixture.folder);
    string_list matches = {0};
    assert_int_equal(
        glob_expand(&fixture.arena, TEXT("%s/[0-9]*", folder), 0, &matches, &fixture.error), 0);
    assert_int_equal(matches.count, GLOB_MATCH_LIMIT);
    assert_contains(failure_of(TEXT("%s/*", folder)), "more than 8192 matches");
}

/* Root passes every permission check, so it looks as another user. */
static const char *found_with_mode(const char *pattern, mode_t mode)
{
    assert_int_equal(chmod(".", 0755), 0);
    assert_int_equal(chmod("closed", mode), 0);
    (void)setfsuid(getuid() == 0 ? 65534 : getuid());
    bool checked = faccessat(AT_FDCWD, "closed", W_OK, AT_EACCESS) < 0 &&
                   faccessat(AT_FDCWD, fixture.folder, R_OK, AT_EACCESS) == 0;
    const char *result = found(pattern);
    (void)setfsuid(getuid());
    assert_int_equal(chmod("closed", 0755), 0);
    if (!checked)
        skip();
    return result;
}

DEFINE_TEST(a_folder_that_hides_its_names_is_an_error_only_if_they_matter)
{
    put_file("closed/key", "");
    assert_contains(found_with_mode("**/k*", 0111), "closed: Permission denied");
    assert_string_equal(found_with_mode("*/key", 0111), "closed/key|");
    assert_string_equal(found_with_mode("open*/**/k*", 0111), "");
    assert_contains(found_with_mode("**/k*", 0444), "chmod u+x");
    assert_contains(found_with_mode("**/key", 0), "chmod u+x");
}

DEFINE_TEST(many_stars_in_a_deep_tree_finish)
{
    const char *path = "key";
    const char *pattern = "key";
    for (int i = 0; i < 30; i++) {
        path = TEXT("a/a/%s", path);
        pattern = TEXT("**/a/%s", pattern);
    }
    put_file(path, "");
    assert_string_equal(found(pattern), TEXT("%s|", path));
}

/* The model: which starts of the pattern match the path's first 0, 1, 2... names, as bits. */
static bool model_matches(const char *const *steps, size_t count, const char *path)
{
    uint32_t ends = 1;
    char name[NAME_MAX + 1];
    while (path_next(&path, name)) {
        uint32_t next = 0;
        for (size_t i = 0; i < count; i++) {
            if (!(ends & 1U << i))
                continue;
            if (strcmp(steps[i], "**") == 0 && i + 1 < count) {
                ends |= 2U << i;
                next |= 1U << i;
            } else if (fnmatch(steps[i], name, 0) == 0) {
                next |= 2U << i;
            }
        }
        ends = next;
    }
    return ends & 1U << count;
}

DEFINE_TEST(matches_are_the_topmost_that_the_model_accepts)
{
    static const char *const pieces[] = {"**", "**", "*", "a", "b", "a*", "?"};
    string_list tree = {0};
    for (int i = 0; i < 40; i++) {
        char *path = TEXT("%s", random_path(5));
        put_folder(TEXT(".%s", path));
        for (; path[1]; path_to_parent(path))
            assert_true(VECTOR_PUSH(&fixture.arena, &tree, TEXT("%s", path)));
    }
    for (int round = 0; round < 300; round++) {
        const char *steps[4];
        const char *pattern = ".";
        size_t count = 1 + random_below(ARRAY_LENGTH(steps));
        for (size_t i = 0; i < count; i++) {
            steps[i] = RANDOM_ITEM(pieces);
            pattern = TEXT("%s/%s", pattern, steps[i]);
        }
        const char *matches = TEXT("|%s", found(pattern));
        VECTOR_EACH (path, &tree) {
            bool expected = model_matches(steps, count, *path);
            for (char *above = TEXT("%s", *path); path_to_parent(above);)
                expected &= !model_matches(steps, count, above);
            if (expected != (strstr(matches, TEXT("|%s|", *path + 1)) != NULL))
                fail_msg("%s is wrong about %s", pattern, *path);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(patterns_are_told_from_paths),
        TEST(wildcards_match_every_kind_within_one_name),
        TEST(two_stars_match_any_depth_but_not_below_a_match),
        TEST(overlapping_alternatives_match_once),
        TEST(depth_counts_from_the_first_wildcard),
        TEST(only_two_stars_stop_at_symlinks),
        TEST(escaped_text_matches_only_itself),
        TEST(a_missing_prefix_matches_nothing),
        TEST(bad_patterns_are_refused_with_a_fix),
        TEST(too_many_matches_are_an_error),
        TEST(a_folder_that_hides_its_names_is_an_error_only_if_they_matter),
        TEST(many_stars_in_a_deep_tree_finish),
        TEST(matches_are_the_topmost_that_the_model_accepts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
