/* Calls that give something a name. They are always performed, and never continued. */
#include "base/file.h"
#include "sandbox/linux/broker/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Finds the place of a new entry. A guard above `tolerated` refuses it. */
static int find_new_place(const struct broker *broker, const struct caller *caller,
                          struct path_argument path, enum guarding tolerated, struct place *place)
{
    if (lookup_place_at(caller, path.at, path.address, place) < 0)
        return -1;
    if (guards_check(&broker->guards, place) <= tolerated)
        return caller_is_waiting(caller) ? 0 : -1;
    /* `mkdir -p` has to get past a protected folder that exists. */
    struct stat status;
    errno =
        fstatat(place->folder, place->name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? EEXIST : EACCES;
    return -1;
}

long broker_mkdir(const struct broker *broker, const struct caller *caller,
                  struct path_argument path, mode_t mode)
{
    AUTO_PLACE struct place place = PLACE_EMPTY;
    if (find_new_place(broker, caller, path, GUARDING_PARENT, &place) < 0)
        return -1;
    return mkdirat(place.folder, place.last, mode);
}

long broker_mknod(const struct broker *broker, const struct caller *caller,
                  struct path_argument path, mode_t mode, unsigned device)
{
    AUTO_PLACE struct place place = PLACE_EMPTY;
    if (find_new_place(broker, caller, path, GUARDING_NONE, &place) < 0)
        return -1;
    return syscall(SYS_mknodat, place.folder, place.last, mode, device);
}

long broker_symlink(const struct broker *broker, const struct caller *caller, uint64_t target,
                    struct path_argument path)
{
    AUTO_PLACE struct place place = PLACE_EMPTY;
    char text[PATH_MAX];
    if (caller_read_path(caller, target, text) < 0)
        return -1;
    errno = ENOENT;
    if (!text[0] || find_new_place(broker, caller, path, GUARDING_NONE, &place) < 0)
        return -1;
    return symlinkat(text, place.folder, place.last);
}

/* The kernel links only within one mount, so the source is as writable as the new name. */
long broker_link(const struct broker *broker, const struct caller *caller,
                 struct path_argument from, struct path_argument to, unsigned flags)
{
    AUTO_PLACE struct place place = PLACE_EMPTY;
    char path[PATH_MAX];
    errno = EINVAL;
    if ((flags & ~(unsigned)(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH)) ||
        caller_read_path(caller, from.address, path) < 0)
        return -1;
    AUTO_CLOSE int source = !path[0] && (flags & AT_EMPTY_PATH)
                                ? caller_open_fd(caller, from.at)
                                : lookup_file(caller, from.at, path, flags & AT_SYMLINK_FOLLOW);
    if (source < 0 || find_new_place(broker, caller, to, GUARDING_NONE, &place) < 0)
        return -1;
    return linkat(AT_FDCWD, path_of_fd(source).text, place.folder, place.last, AT_SYMLINK_FOLLOW);
}

long broker_rename(const struct broker *broker, const struct caller *caller,
                   struct path_argument from, struct path_argument to, unsigned flags)
{
    AUTO_PLACE struct place source = PLACE_EMPTY;
    AUTO_PLACE struct place destination = PLACE_EMPTY;
    /* The kernel checks the flags before it looks at the paths. */
    if (flags && syscall(SYS_renameat2, AT_FDCWD, "", AT_FDCWD, "", flags) < 0 && errno != ENOENT)
        return -1;
    if (lookup_place_at(caller, from.at, from.address, &source) < 0 ||
        lookup_place_at(caller, to.at, to.address, &destination) < 0 || !caller_is_waiting(caller))
        return -1;
    if (guards_check(&broker->guards, &source) || guards_check(&broker->guards, &destination)) {
        /* `mv file folder` first tries the folder's own name, and goes on only after EEXIST. */
        struct stat status;
        bool taken = (flags & RENAME_NOREPLACE) && fstatat(destination.folder, destination.name,
                                                           &status, AT_SYMLINK_NOFOLLOW) == 0;
        errno = taken ? EEXIST : EACCES;
        return -1;
    }
    return syscall(SYS_renameat2, source.folder, source.last, destination.folder, destination.last,
                   flags);
}
