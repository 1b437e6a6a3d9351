#include "state/made.h"

#include "state/record.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool mark_path(char mark[PATH_MAX], const char *state, struct birth birth)
{
    return state && snprintf(mark, PATH_MAX, "%s/made/1-%llu-%lld", state, birth.inode,
                             birth.time_ns) < PATH_MAX;
}

void made_enter(const char *state, struct birth birth)
{
    char mark[PATH_MAX];
    if (!mark_path(mark, state, birth) || !record_prepare(mark))
        return;
    int fd = open(mark, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0)
        close(fd);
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
