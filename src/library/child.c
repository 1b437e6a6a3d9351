#include "library/child.h"

#include "base/file.h"
#include "library/descriptors.h"
#include "library/executable.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

void child_setup_close(struct child_setup *setup)
{
    ARRAY_EACH (fd, setup->fds)
        close_fd(fd);
}

bool list_append(struct arena *arena, string_list *list, const char *const *texts)
{
    for (; texts && *texts; texts++)
        if (!VECTOR_PUSH(arena, list, *texts))
            return false;
    return true;
}

/* These two return an error number. */
static int describe_files(const struct child_setup *setup, posix_spawn_file_actions_t *actions)
{
    int cause = posix_spawn_file_actions_addchdir_np(actions, setup->folder);
    for (int fd = 0; fd < HOSTED_FD_COUNT && !cause; fd++)
        cause = setup->fds[fd] < 0 ? posix_spawn_file_actions_addclose(actions, fd)
                                   : posix_spawn_file_actions_adddup2(actions, setup->fds[fd], fd);
    return cause ? cause : posix_spawn_file_actions_addclosefrom_np(actions, HOSTED_FD_COUNT);
}

static int spawn(const struct child_setup *setup, const char *const *argv, pid_t *pid)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    posix_spawn_file_actions_init(&actions);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    /* sigfillset would leave out the C library's own two, which would then stay ignored. */
    memset(&signals, UCHAR_MAX, sizeof signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int cause = describe_files(setup, &actions);
    if (!cause)
        cause = posix_spawn(pid, argv[0], &actions, &attributes, (char *const *)argv,
                            setup->environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

int child_start(struct arena *arena, const struct child_setup *setup, int *pidfd,
                struct error *error)
{
    const char *executable = executable_path(error);
    if (!executable)
        return -1;
    const char **argv = arena_alloc(arena, (setup->arguments.count + 2) * sizeof *argv);
    if (!argv)
        return error_no_memory(error);
    argv[0] = executable;
    memcpy(argv + 1, setup->arguments.items, setup->arguments.count * sizeof *argv);
    pid_t pid = 0;
    errno = spawn(setup, argv, &pid);
    if (errno)
        return error_errno(error, "cannot run %s in %s", executable, setup->folder);
    *pidfd = OWN_FD(pidfd_open(pid, 0));
    if (*pidfd >= 0 || errno == ESRCH)
        return 0;
    error_errno(error, "cannot follow the process of stile");
    kill(pid, SIGKILL);
    (void)TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return -1;
}

siginfo_t child_reap(int *pidfd)
{
    siginfo_t end = {0};
    if (*pidfd >= 0)
        (void)TEMP_FAILURE_RETRY(waitid(P_PIDFD, (id_t)*pidfd, &end, WEXITED));
    close_fd(pidfd);
    return end;
}

int child_call(struct arena *arena, struct child_setup *setup, struct error *error)
{
    static const char prefix[] = "stile: ";
    int *fds = setup->fds;
    int pidfd = -1;
    if (!replace_fd(&fds[STDIN_FILENO], own_copy(-1)) ||
        !replace_fd(&fds[STDOUT_FILENO], own_file()) ||
        !replace_fd(&fds[STDERR_FILENO], own_copy(fds[STDOUT_FILENO])))
        return error_errno(error, "cannot make the descriptors for stile");
    if (child_start(arena, setup, &pidfd, error) < 0)
        return -1;
    child_reap(&pidfd);
    char output[sizeof error->message] = "";
    if (pread(fds[STDOUT_FILENO], output, sizeof output - 1, 0) <= 0)
        return error_set(error, "stile ended without an answer");
    if (strcmp(output, HOSTED_SUCCESS) == 0)
        return 0;
    const char *text = output + (strncmp(output, prefix, strlen(prefix)) ? 0 : strlen(prefix));
    return error_set(error, "%.*s", (int)strcspn(text, "\n"), text);
}
