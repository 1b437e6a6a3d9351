#include "sandbox/linux/broker/glance.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_writable(const char *path)
{
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS | AT_SYMLINK_NOFOLLOW) == 0;
}

static bool spell_for_broker(const struct caller *caller, int at, const char *path,
                             char spelled[PATH_MAX])
{
    char start[64];
    if (at == AT_FDCWD)
        (void)snprintf(start, sizeof start, "/proc/%d/cwd", caller->thread);
    else
        (void)snprintf(start, sizeof start, "/proc/%d/fd/%d", caller->thread, at);
    return path_join(spelled, start, path);
}

bool glance_allows(const struct plan *plan, const struct caller *caller, int at, const char *path,
                   enum glance glance)
{
    char spelled[PATH_MAX];
    struct stat status;
    if (plan->level != LEVEL_FULL || plan->revision)
        return false;
    if (strcmp(path, "/dev/null") == 0)
        return true;
    if (!spell_for_broker(caller, at, path, spelled))
        return false;
    if (glance != GLANCE_AT_NEW_FILE) {
        if (lstat(spelled, &status) == 0)
            return (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) && is_writable(spelled);
        if (glance == GLANCE_AT_FILE || errno != ENOENT)
            return false;
    }
    strrchr(spelled, '/')[1] = '\0';
    return is_writable(spelled);
}
