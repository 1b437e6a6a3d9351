#include "sandbox/linux/init.h"

#include "base/file.h"

#include "sandbox/linux/floor.h"
#include "sandbox/linux/identity.h"
#include "sandbox/linux/supervise.h"
#include "sandbox/linux/walls.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int enter_folder(const char *path, struct error *error)
{
    return chdir(path) < 0 ? error_errno(error, "can't enter the working folder %s", path) : 0;
}

static int build_walls(struct launch *launch, int channel, struct walls *walls, struct error *error)
{
    const struct plan *plan = launch->plan;
    struct message message;
    if (walls_seal(launch->arena, plan, &launch->inherited, walls, error) < 0)
        return -1;
    /* If stile died before the parent-death signal was set, this or the next receive sees that. */
    if (!channel_receive(channel, &message))
        return error_set(error, "stile has gone");
    /* Its memory holds the whole environment, secrets included. */
    if (prctl(PR_SET_DUMPABLE, 0) < 0)
        return error_errno(error, "can't shield init");
    mode_t mask = umask(0);
    int result = walls_finish(plan, walls, error);
    umask(mask);
    /* The inherited working folder still lies on the host's own mount. */
    if (result < 0 || enter_folder(plan->resolved->cwd, error) < 0)
        return -1;
    return descriptors_replace(&launch->inherited, error);
}

static int start_confined(struct launch *launch, struct supervisor *supervisor, struct error *error)
{
    const struct plan *plan = launch->plan;
    const struct rlimit highest = {launch->file_limit.rlim_max, launch->file_limit.rlim_max};
    static struct walls walls; /* After a failure, its thread may still be running. */

    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
        return error_errno(error, "can't tie init to stile");
    (void)setrlimit(RLIMIT_NOFILE, &highest);
    if (build_walls(launch, supervisor->channel, &walls, error) < 0)
        return -1;
    supervisor->watch = (struct watch){.arena = launch->arena, .plan = plan, .stage = walls.stage};
    if (identity_bound(launch->capabilities) < 0)
        return error_errno(error, "can't drop capabilities");
    AUTO_CLOSE int floor = floor_build(&plan->floor, &launch->inherited, walls.stage, error);
    if (floor < 0 || broker_prepare(&supervisor->broker, plan, launch->capabilities, error) < 0 ||
        walls_enter_network(plan, &walls, error) < 0 ||
        command_start(launch, floor, &supervisor->command, error) < 0)
        return -1;
    return 0;
}

static int start_unconfined(const struct launch *launch, struct command *command,
                            struct error *error)
{
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
        return error_errno(error, "can't become a subreaper");
    return enter_folder(launch->policy->cwd, error) < 0 ? -1
                                                        : command_start(launch, -1, command, error);
}

/* Each round orphans the next generation onto us. In a pid namespace the kernel does this. */
static void kill_descendants(void)
{
    for (bool killed = true; killed;) {
        char children[4096];
        killed = false;
        read_kernel_file(AT_FDCWD, "/proc/thread-self/children", children, sizeof children);
        char *end = children;
        for (pid_t child; (child = (pid_t)strtol(end, &end, 10)) > 0 && *end == ' ';)
            if (kill(child, SIGKILL) == 0 && waitpid(child, NULL, __WALL) == child)
                killed = true;
    }
}

void init_run(struct launch *launch, int channel)
{
    struct supervisor supervisor = {.launch = launch, .channel = channel};
    struct error error;
    int result = launch->plan ? start_confined(launch, &supervisor, &error)
                              : start_unconfined(launch, &supervisor.command, &error);
    if (result == 0 && !supervisor.command.exec_errno) {
        descriptors_close(&launch->inherited);
        result = supervise(&supervisor, &error);
        descriptors_return_offsets(&launch->inherited);
    }
    if (!launch->plan)
        kill_descendants();
    if (result < 0)
        channel_send_error(channel, &error);
    else if (supervisor.command.exec_errno)
        channel_send(channel, MESSAGE_NOT_RUN, supervisor.command.exec_errno, false);
    else
        channel_send(channel, MESSAGE_ENDED, supervisor.status, supervisor.timed_out);
    _exit(EXIT_SUCCESS);
}
