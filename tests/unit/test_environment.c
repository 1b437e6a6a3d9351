#include "support.h"

#include "policy/environment.h"

DEFINE_TEST(get_finds_the_first_with_the_whole_name)
{
    char *environment[] = {"HOMES=no", "HOME", "HOME=a=b", "HOME=later", "EMPTY=", NULL};
    assert_string_equal(environment_get(environment, "HOME"), "a=b");
    assert_string_equal(environment_get(environment, "EMPTY"), "");
    assert_null(environment_get(environment, "HOM"));
    assert_null(environment_get(NULL, "HOME"));
}

DEFINE_TEST(secret_words_mark_a_name)
{
    static const char *const names[] = {
        "KEY",
        "OPENAI_API_KEY=x",
        "AWS_SECRET_ACCESS_KEY",
        "github_token",
        "PGPASSWORD",
        "KEY2",
        "apiKey",
        "MYAPIKEY",
        "npm_config_//host/:_authToken=x",
        "GIT_CONFIG_KEY_",
        "GIT_CONFIG_KEY_1X",
    };
    ARRAY_EACH (name, names)
        if (!environment_is_secret(*name))
            fail_msg("%s is passed on", *name);
}

DEFINE_TEST(parts_of_words_and_values_do_not)
{
    static const char *const names[] = {
        "",
        "=KEY",
        "PATH=/my/KEY",
        "MONKEY",
        "KEYBOARD",
        "TOKENIZERS_PARALLELISM",
        "SECRETARY",
        "GIT_CONFIG_KEY_0",
        "GIT_CONFIG_KEY_12=user.name",
        "\xFF\xFE",
    };
    ARRAY_EACH (name, names)
        if (environment_is_secret(*name))
            fail_msg("%s is withheld", *name);
}

DEFINE_TEST(a_name_is_secret_if_any_of_its_words_is)
{
    static const struct {
        const char *text;
        bool secret;
    } words[] = {
        {"KEY", true},      {"secret", true},  {"Token", true}, {"PASSWORD", true},
        {"HOTKEYS", false}, {"donkey", false}, {"API", false},  {"Passwordless", false},
        {"TOKE", false},    {"N", false},
    };
    static const char *const separators[] = {"_", "__", "-", ".", "2"};
    for (int round = 0; round < 2000; round++) {
        const char *name = "";
        bool secret = false;
        for (size_t count = 1 + random_below(3); count > 0; count--) {
            size_t word = random_below(ARRAY_LENGTH(words));
            name = TEXT("%s%s%s", name, *name ? RANDOM_ITEM(separators) : "", words[word].text);
            secret |= words[word].secret;
        }
        if (environment_is_secret(TEXT("%s=_KEY", name)) != secret)
            fail_msg("wrong about %s", name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(get_finds_the_first_with_the_whole_name),
        TEST(secret_words_mark_a_name),
        TEST(parts_of_words_and_values_do_not),
        TEST(a_name_is_secret_if_any_of_its_words_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
