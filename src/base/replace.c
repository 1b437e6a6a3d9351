#include "base/replace.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static int fill(int fd, const char *path, const char *text, size_t length)
{
    if (write_all(fd, text, length) < 0)
        return -1;
    struct stat old;
    /* Only root can give a file away, and only for root does it matter. */
    if (stat(path, &old) == 0 && ((fchown(fd, old.st_uid, old.st_gid) < 0 && geteuid() == 0) ||
                                  fchmod(fd, old.st_mode & ACCESSPERMS) < 0))
        return -1;
    return fsync(fd);
}

int replace_file(const char *path, const char *text, size_t length, bool overwrite)
{
    char draft[PATH_MAX + sizeof ".XXXXXX"];
    (void)snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return -1;
    int result = fill(fd, path, text, length);
    if (result == 0)
        result = overwrite ? rename(draft, path) : link(draft, path);
    int cause = errno;
    if (result < 0 || !overwrite)
        unlink(draft);
    errno = cause;
    return result;
}

int replace_users_file(const char *path, const char *text, bool exists)
{
    char real[PATH_MAX];
    if (exists && (!realpath(path, real) || access(real, W_OK) < 0))
        return -1;
    return replace_file(exists ? real : path, text, strlen(text), true);
}

int lock_folder(const char *path)
{
    AUTO_CLOSE int fd = make_folders(AT_FDCWD, path, S_IRWXU) < 0
                            ? -1
                            : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 || flock(fd, LOCK_EX) < 0 ? -1 : take_fd(&fd);
}
