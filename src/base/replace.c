#include "base/replace.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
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
