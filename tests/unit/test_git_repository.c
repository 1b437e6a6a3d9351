#include "support.h"

#include "git/repository.h"

#include <sys/stat.h>

DEFINE_TEST(a_pointer_loses_only_its_prefix_and_line_end)
{
    assert_string_equal(git_parse_pointer(TEXT("gitdir:  a b \r\n\n"), "gitdir: "), " a b ");
    assert_string_equal(git_parse_pointer(TEXT("../.."), ""), "../..");
    assert_null(git_parse_pointer(TEXT("gitdir: \n"), "gitdir: "));
    assert_null(git_parse_pointer(TEXT("gitdir:a"), "gitdir: "));
    assert_null(git_parse_pointer(TEXT("\n"), ""));
}

DEFINE_TEST(a_pointer_is_relative_to_its_own_folder)
{
    char target[PATH_MAX];
    put_file("tree/.git", "gitdir: ../store\n");
    assert_true(git_read_pointer(in_fixture("tree/.git"), "gitdir: ", target));
    assert_string_equal(target, in_fixture("tree/../store"));
    put_file("tree/.git", "gitdir: /store\n");
    assert_true(git_read_pointer(in_fixture("tree/.git"), "gitdir: ", target));
    assert_string_equal(target, "/store");
}

DEFINE_TEST(other_files_are_not_pointers)
{
    static const char *const names[] = {"missing", "folder", "fifo", "long"};
    put_folder("folder");
    assert_int_equal(mkfifo("fifo", 0600), 0);
    put_file("long", TEXT("%*d", PATH_MAX, 1));
    char target[PATH_MAX];
    ARRAY_EACH (name, names)
        assert_false(git_read_pointer(in_fixture(*name), "", target));
}

static void assert_top(const char *folder, const char *expected)
{
    char top[PATH_MAX];
    assert_true(git_find_work_tree(in_fixture(folder), top));
    assert_string_equal(top, in_fixture(expected));
}

DEFINE_TEST(the_nearest_work_tree_is_found)
{
    put_file("outer/.git/HEAD", "");
    put_file("outer/module/.git", "gitdir: ../.git/modules/module\n");
    put_folder("outer/module/src");
    assert_top("outer", "outer");
    assert_top("outer/module/src", "outer/module");
}

DEFINE_TEST(a_git_that_is_no_repository_is_passed_over)
{
    put_file("outer/.git/HEAD", "");
    put_folder("outer/empty/.git");
    put_file("outer/text/.git", "notes\n");
    assert_top("outer/empty", "outer");
    assert_top("outer/text", "outer");
}

DEFINE_TEST(a_git_in_a_shared_folder_is_passed_over)
{
    put_file("outer/.git/HEAD", "");
    put_file("outer/shared/.git/HEAD", "");
    assert_int_equal(chmod("outer/shared", 01777), 0);
    assert_top("outer/shared", "outer");
}

DEFINE_TEST(the_inside_of_git_is_no_work_tree)
{
    char top[PATH_MAX];
    put_file("tree/.git/HEAD", "");
    put_folder("tree/.git/hooks");
    assert_false(git_find_work_tree(in_fixture("tree/.git/hooks"), top));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_pointer_loses_only_its_prefix_and_line_end),
        TEST(a_pointer_is_relative_to_its_own_folder),
        TEST(other_files_are_not_pointers),
        TEST(the_nearest_work_tree_is_found),
        TEST(a_git_that_is_no_repository_is_passed_over),
        TEST(a_git_in_a_shared_folder_is_passed_over),
        TEST(the_inside_of_git_is_no_work_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
