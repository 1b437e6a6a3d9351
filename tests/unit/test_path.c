#include "support.h"

#include "base/path.h"

#include <errno.h>

DEFINE_TEST(within_respects_the_ends_of_names)
{
    assert_true(path_within("/a", "/a"));
    assert_true(path_within("/a/b", "/a"));
    assert_true(path_within("/a", "/"));
    assert_false(path_within("/ab", "/a"));
    assert_false(path_within("/", "/a"));
}

DEFINE_TEST(within_agrees_with_climbing_and_below_with_joining)
{
    for (int round = 0; round < 5000; round++) {
        const char *path = random_path(4);
        const char *folder = random_path(3);
        char *ancestor = TEXT("%s", path);
        bool reached = strcmp(ancestor, folder) == 0;
        while (!reached && path_to_parent(ancestor))
            reached = strcmp(ancestor, folder) == 0;
        assert_int_equal(path_within(path, folder), reached);
        if (strcmp(path, folder) == 0) {
            assert_string_equal(path_below(path, folder), "");
        } else if (reached) {
            char joined[PATH_MAX];
            assert_int_not_equal(*path_below(path, folder), '/');
            assert_true(path_join(joined, folder, path_below(path, folder)));
            assert_string_equal(joined, path);
        }
    }
}

DEFINE_TEST(join_adds_one_slash_and_may_work_in_place)
{
    char path[PATH_MAX] = "/";
    assert_true(path_join(path, path, "a"));
    assert_true(path_join(path, path, "b"));
    assert_string_equal(path, "/a/b");
    assert_true(path_join(path, path, "/c"));
    assert_string_equal(path, "/c");
    assert_true(path_copy(path, "name"));
    assert_true(path_join(path, "/folder", path));
    assert_string_equal(path, "/folder/name");
}

DEFINE_TEST(join_takes_the_longest_path_and_no_more)
{
    char path[PATH_MAX];
    assert_true(path_join(path, "/a", TEXT("%*d", PATH_MAX - 4, 1)));
    assert_int_equal(strlen(path), PATH_MAX - 1);
    assert_false(path_join(path, "/a", TEXT("%*d", PATH_MAX - 3, 1)));
    assert_int_equal(errno, ENAMETOOLONG);
    assert_false(path_copy(path, TEXT("%*d", PATH_MAX, 1)));
}

DEFINE_TEST(parents_end_at_the_root)
{
    char path[] = "/a/bc";
    assert_string_equal(path_name(path), "bc");
    assert_true(path_to_parent(path));
    assert_string_equal(path, "/a");
    assert_true(path_to_parent(path));
    assert_string_equal(path, "/");
    assert_false(path_to_parent(path));
    assert_string_equal(path_name("plain"), "plain");
}

DEFINE_TEST(nothing_sorts_between_a_folder_and_its_content)
{
    assert_true(path_compare("/a/z", "/a\x01") < 0);
    assert_true(path_compare("/az", "/a\xFF") < 0);
    for (int round = 0; round < 20000; round++) {
        const char *folder = random_path(2);
        const char *inside = random_path(3);
        const char *other = random_path(3);
        assert_int_equal(path_compare(folder, other) == 0, strcmp(folder, other) == 0);
        assert_int_equal((path_compare(folder, other) < 0), (path_compare(other, folder) > 0));
        if (!path_within(inside, folder))
            continue;
        assert_true(path_compare(folder, inside) <= 0);
        if (!path_within(other, folder))
            assert_int_equal(path_compare(other, folder) < 0, path_compare(other, inside) < 0);
    }
}

DEFINE_TEST(next_tells_the_end_from_a_long_name)
{
    char name[NAME_MAX + 1];
    const char *rest = TEXT("//a/%*d//", NAME_MAX, 1);
    assert_true(path_next(&rest, name));
    assert_string_equal(name, "a");
    assert_true(path_next(&rest, name));
    assert_int_equal(strlen(name), NAME_MAX);
    errno = EIO;
    assert_false(path_next(&rest, name));
    assert_int_equal(errno, 0);
    rest = TEXT("%*d", NAME_MAX + 1, 1);
    assert_false(path_next(&rest, name));
    assert_int_equal(errno, ENAMETOOLONG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(within_respects_the_ends_of_names),
        TEST(within_agrees_with_climbing_and_below_with_joining),
        TEST(join_adds_one_slash_and_may_work_in_place),
        TEST(join_takes_the_longest_path_and_no_more),
        TEST(parents_end_at_the_root),
        TEST(nothing_sorts_between_a_folder_and_its_content),
        TEST(next_tells_the_end_from_a_long_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
