#include "support.h"

#include "policy/names.h"

#include <ctype.h>

DEFINE_TEST(spellings_of_one_name_are_alike)
{
    assert_true(names_alike(".git", ".GiT"));
    assert_true(names_alike(".git", ".git. ."));
    assert_true(names_alike(".aws", ".aw\u017F"));
    assert_true(names_alike("k", "\u212A"));
    assert_true(names_alike(".git", "\uFEFF.g\u200Cit\u00AD"));
}

DEFINE_TEST(near_names_differ)
{
    static const char *const others[] = {
        "",        ".",      "git",       ".gi",      "..git",        " .git",      ".g it",
        ".github", ".git.x", ".g\u00EFt", ".git\xE2", ".git\xE2\x80", ".git\u2010",
    };
    ARRAY_EACH (other, others)
        if (names_alike(".git", *other) || names_alike(*other, ".git"))
            fail_msg("\"%s\" is taken for .git", *other);
}

static const char *disguise(const char *name)
{
    static const char *const skipped[] = {"", "", "\u200D", "\u034F", "\u206F", "\uFE0F"};
    static const char *const endings[] = {"", ".", " ", ". ."};
    const char *text = "";
    for (; *name; name++)
        text = TEXT("%s%c%s", text, random_below(2) ? toupper((unsigned char)*name) : *name,
                    RANDOM_ITEM(skipped));
    return TEXT("%s%s", text, RANDOM_ITEM(endings));
}

DEFINE_TEST(a_disguised_protected_name_is_like_itself_and_no_other)
{
    for (int round = 0; round < 200; round++)
        for (const char *const *left = protected_names; *left; left++)
            for (const char *const *right = protected_names; *right; right++)
                assert_int_equal(names_alike(disguise(*left), disguise(*right)), left == right);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(spellings_of_one_name_are_alike),
        TEST(near_names_differ),
        TEST(a_disguised_protected_name_is_like_itself_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
