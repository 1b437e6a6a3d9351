#include "support.h"

#include "config/trust_edit.h"

#define PAIR "trust_level = \"trusted\""
#define TABLE "[projects.\"/p\"]\n" PAIR "\n"

static const char *edited(const char *text, const char *project)
{
    return trust_edit(&fixture.arena, "file", text, project, "trusted", &fixture.error);
}

DEFINE_TEST(each_spelling_gets_the_smallest_edit)
{
    static const char *const cases[][2] = {
        {"", TABLE},
        {"a = 1 # no newline", "a = 1 # no newline\n\n" TABLE},
        {"s = '''\n" TABLE "'''\n", "s = '''\n" TABLE "'''\n\n" TABLE},
        {"projects.q.trust_level = 'x'\n", "projects.q.trust_level = 'x'\n\n" TABLE},
        {"[projects.'/p']\ntrust_level='trusted'", "[projects.'/p']\ntrust_level='trusted'"},
        {"[projects.'/p']\n'trust_level'\t=  '''no''' # why\n",
         "[projects.'/p']\n'trust_level'\t=  \"trusted\" # why\n"},
        {"[projects.'/p'] # note\r\n[z]\r\n", "[projects.'/p'] # note\r\n" PAIR "\r\n[z]\r\n"},
        {"\xef\xbb\xbfprojects = {'é€'={}, '/p'={trust_level='no'}}",
         "\xef\xbb\xbfprojects = {'é€'={}, '/p'={trust_level=\"trusted\"}}"},
        {"[projects]\n'/p' = {}", "[projects]\n'/p' = { " PAIR " }"},
        {"[projects]\n'/p' = { a = 1 }", "[projects]\n'/p' = { " PAIR ", a = 1 }"},
        {"projects = {}", "projects = { \"/p\" = { " PAIR " } }"},
        {"projects = { q = {} }", "projects = { \"/p\" = { " PAIR " }, q = {} }"},
    };
    ARRAY_EACH (pair, cases) {
        const char *result = edited((*pair)[0], "/p");
        assert_string_equal(result ? result : fixture.error.message, (*pair)[1]);
    }
}

DEFINE_TEST(a_path_cannot_add_keys)
{
    assert_string_equal(edited("", "/\"]\nx=\\"), "[projects.\"/\\\"]\\u000ax=\\\\\"]\n" PAIR "\n");
}

DEFINE_TEST(what_cannot_be_edited_is_refused)
{
    assert_null(edited("", "/\xff"));
    assert_contains(fixture.error.message, "UTF-8");
    assert_null(edited("projects = 1", "/p"));
    assert_null(edited("=", "/p"));
    assert_contains(fixture.error.message, "file:1:1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_spelling_gets_the_smallest_edit),
        TEST(a_path_cannot_add_keys),
        TEST(what_cannot_be_edited_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
