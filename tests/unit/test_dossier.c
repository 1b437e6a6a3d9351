#include "support.h"

#include "sandbox/linux/broker/caller.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void a_dossier_is_kept_only_while_its_thread_lives(void **state)
{
    (void)state;
    struct dossiers dossiers = {0};
    pid_t child = fork();
    if (child == 0)
        _exit(pause());
    assert_true(child > 0);
    bool found = dossier_of(&dossiers, child);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_true(found);
    assert_null(dossier_of(&dossiers, child));
}

static void an_open_status_shows_each_new_umask(void **state)
{
    (void)state;
    struct dossiers dossiers = {0};
    const struct caller self = {.thread = getpid(), .dossier = dossier_of(&dossiers, getpid())};
    assert_non_null(self.dossier);
    mode_t original = umask(0);
    for (mode_t mask = 0; mask <= ACCESSPERMS; mask += 011) {
        umask(mask);
        assert_int_equal(caller_adopt_umask(&self), 0);
        assert_int_equal(umask(original), mask);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_dossier_is_kept_only_while_its_thread_lives),
        TEST(an_open_status_shows_each_new_umask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
