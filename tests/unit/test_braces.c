#include "support.h"

#include "sandbox/braces.h"

#include <limits.h>
#include <stdlib.h>

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted, or the error. */
static const char *expanded(const char *pattern)
{
    string_list patterns = {0};
    if (braces_expand(&fixture.arena, pattern, &patterns, &fixture.error) < 0)
        return fixture.error.message;
    qsort(patterns.items, patterns.count, sizeof(const char *), compare_texts);
    const char *shown = "";
    VECTOR_EACH (item, &patterns)
        shown = TEXT("%s%s|", shown, *item);
    return shown;
}

DEFINE_TEST(groups_multiply_and_nest)
{
    assert_string_equal(expanded("{a,b}-{c,d/e}"), "a-c|a-d/e|b-c|b-d/e|");
    assert_string_equal(expanded("x{,a{b,c},d}"), "x|xab|xac|xd|");
}

DEFINE_TEST(escapes_and_classes_are_left_alone)
{
    assert_string_equal(expanded("a,b}"), "a,b}|");
    assert_string_equal(expanded("\\{a,b}"), "\\{a,b}|");
    assert_string_equal(expanded("{a\\,b,c\\}}"), "a\\,b|c\\}|");
    assert_string_equal(expanded("{[,}],[!]{]}"), "[!]{]|[,}]|");
    assert_string_equal(expanded("[{a,b}/]"), "[a/]|[b/]|");
}

DEFINE_TEST(doubtful_groups_are_refused)
{
    assert_contains(expanded("{a,b"), "no closing }");
    assert_contains(expanded("{a,{b,c}"), "no closing }");
    assert_contains(expanded("*.{env}"), "no comma");
}

DEFINE_TEST(the_limits_are_exact)
{
    const char *pattern = "{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}";
    assert_int_equal(strlen(expanded(pattern)), BRACES_LIMIT * strlen("aaaaaaaa|"));
    assert_contains(expanded(TEXT("{%s,c}", pattern)), "more than 256 patterns");
    assert_int_equal(strlen(expanded(TEXT("%*d", PATH_MAX - 1, 1))), PATH_MAX);
    assert_contains(expanded(TEXT("%*d", PATH_MAX, 1)), "longer than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(groups_multiply_and_nest),
        TEST(escapes_and_classes_are_left_alone),
        TEST(doubtful_groups_are_refused),
        TEST(the_limits_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
