#include "state/made.h"

#include "state/record.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool birth_of(int folder, const char *path, struct birth *birth)
{
    const unsigned wanted = STATX_TYPE | STATX_INO | STATX_BTIME;
    struct statx status;
    if (statx(folder, path, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, wanted, &status) < 0 ||
        (status.stx_mask & wanted) != wanted || !S_ISDIR(status.stx_mode))
        return false;
    struct timespec time = {status.stx_btime.tv_sec, status.stx_btime.tv_nsec};
    *birth = (struct birth){status.stx_ino, record_time(time)};
    return birth->time_ns > 0;
}

static bool mark_path(char mark[PATH_MAX], const char *state, struct birth birth)
{
    return state && snprintf(mark, PATH_MAX, "%s/made/1-%llu-%lld", state, birth.inode,
                             birth.time_ns) < PATH_MAX;
}

void made_enter(const char *state, struct birth birth)
{
    char mark[PATH_MAX];
    if (mark_path(mark, state, birth) && record_prepare(mark))
        (void)mknod(mark, S_IFREG | S_IRUSR | S_IWUSR, 0);
}

void made_forget(const char *state, struct birth birth)
{
    char mark[PATH_MAX];
    if (mark_path(mark, state, birth))
        (void)unlink(mark);
}

bool made_by_command(const char *state, const char *path)
{
    char mark[PATH_MAX];
    struct birth birth;
    return birth_of(AT_FDCWD, path, &birth) && mark_path(mark, state, birth) &&
           access(mark, F_OK) == 0;
}
