#include "support.h"

#include "policy/secrets.h"

static const struct secret *find_secret(const char *path)
{
    for (size_t i = 0; i < secret_count; i++)
        if (strcmp(secrets[i].path, path) == 0)
            return &secrets[i];
    return NULL;
}

/* Joined to a canonical folder, it must give a canonical path. */
static void assert_plain_relative(const char *path)
{
    const char *enclosed = TEXT("/%s/", path);
    if (strstr(enclosed, "//") || strstr(enclosed, "/./") || strstr(enclosed, "/../"))
        fail_msg("\"%s\" is not a plain relative path", path);
}

static const char *describe(const struct secret *secret)
{
    return TEXT("%s $%s", secret->path, secret->variable ? secret->variable : "");
}

DEFINE_TEST(entries_are_well_formed_and_distinct)
{
    for (const struct secret *secret = secrets; secret < secrets + secret_count; secret++) {
        assert_plain_relative(secret->path);
        assert_int_equal(!secret->variable, !secret->moved_path);
        if (secret->moved_path && *secret->moved_path)
            assert_plain_relative(secret->moved_path);
        for (const struct secret *earlier = secrets; earlier < secret; earlier++)
            assert_string_not_equal(describe(earlier), describe(secret));
    }
}

DEFINE_TEST(credentials_are_listed_but_not_what_builds_need)
{
    static const char *const hidden[] = {".ssh", ".gnupg", ".aws", ".netrc", ".codex/auth.json"};
    static const char *const needed[] = {".cache", ".cargo", ".config", ".gitconfig", ".m2"};
    ARRAY_EACH (path, hidden)
        assert_non_null(find_secret(*path));
    ARRAY_EACH (path, needed)
        assert_null(find_secret(*path));
}

DEFINE_TEST(only_the_public_files_of_ssh_show)
{
    const struct secret *ssh = find_secret(".ssh");
    assert_true(secret_shows(ssh, "known_hosts"));
    assert_true(secret_shows(ssh, "config"));
    assert_true(secret_shows(ssh, "id_ed25519.pub"));
    assert_false(secret_shows(ssh, "id_ed25519"));
    assert_false(secret_shows(ssh, "id.pub.key"));
    assert_false(secret_shows(find_secret(".kube"), "config"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(entries_are_well_formed_and_distinct),
        TEST(credentials_are_listed_but_not_what_builds_need),
        TEST(only_the_public_files_of_ssh_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
