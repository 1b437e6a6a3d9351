/* Opening with O_CREAT, where the floor withholds the making of plain files.
 *
 * The broker opens only plain files on writable mounts. All else, and every error that it can't
 * be sure of, is left to the kernel and the floor. */
#include "base/file.h"
#include "base/path.h"
#include "sandbox/linux/broker/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool is_on_writable_mount(int folder)
{
    struct statfs status;
    return fstatfs(folder, &status) == 0 && !(status.f_flags & ST_RDONLY) &&
           status.f_type != PROC_SUPER_MAGIC;
}

/* It might be deleted at any moment, and then the floor would refuse to make it again. */
static int open_existing(const struct place *place, int flags, mode_t mode)
{
    /* If it has turned into a FIFO, that must not hold up the broker. */
    AUTO_CLOSE int file = openat(place->folder, place->name, flags | O_NONBLOCK, mode);
    struct stat status;
    if (file < 0)
        return errno == EWOULDBLOCK || errno == ENXIO ? ANSWER_CONTINUE : -1;
    if (fstat(file, &status) < 0 || !S_ISREG(status.st_mode) || fcntl(file, F_SETFL, flags) < 0)
        return ANSWER_CONTINUE;
    return take_fd(&file);
}

/* Returns a descriptor or an answer. ELOOP means that the name is a symlink. */
static int open_place(const struct broker *broker, const struct caller *caller,
                      const struct place *place, const struct open_how *how)
{
    int flags = (int)how->flags | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC;
    if (strcmp(place->last, place->name) != 0 ||
        guards_check(&broker->guards, place) == GUARDING_FULL)
        return ANSWER_CONTINUE;
    if (!caller_is_waiting(caller))
        return -1;
    int file = openat(place->folder, place->name, flags | O_EXCL, (mode_t)how->mode);
    if (file >= 0 || errno != EEXIST || (flags & O_EXCL))
        return file;
    struct stat status;
    bool exists = fstatat(place->folder, place->name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if ((exists && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) ||
        is_in_procfs(place->folder) ||
        (!(exists && S_ISLNK(status.st_mode)) && !is_on_writable_mount(place->folder)))
        return ANSWER_CONTINUE;
    return open_existing(place, flags, (mode_t)how->mode);
}

/* With resolve flags the kernel has to do the walk, and /proc/self would mean the broker. */
static int find_restricted(const struct caller *caller, int at, uint64_t resolve,
                           struct place *place)
{
    char buffer[PATH_MAX];
    const char *folder = place_split(place, buffer);
    struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                           .resolve = resolve | RESOLVE_NO_MAGICLINKS};
    AUTO_CLOSE int start = caller_open_fd(caller, at);
    place->folder = (int)syscall(SYS_openat2, start, folder, &how, sizeof how);
    return place->folder;
}

/* Moves the place on to the target of the symlink that it names. */
static int follow_name(const struct caller *caller, int at, uint64_t resolve, struct place *place)
{
    char buffer[PATH_MAX];
    char target[PATH_MAX];
    AUTO_CLOSE int folder = take_fd(&place->folder);
    if ((resolve & RESOLVE_NO_SYMLINKS) || lookup_may_not_follow(folder, place->name) ||
        !read_link(folder, place->name, target))
        return -1;
    if (!path_join(place->path, resolve ? place_split(place, buffer) : "", target))
        return -1;
    return resolve ? find_restricted(caller, at, resolve, place)
                   : lookup_place_from(caller, folder, place);
}

long broker_open(const struct broker *broker, const struct caller *caller,
                 struct path_argument path, struct open_how how)
{
    AUTO_PLACE struct place place = PLACE_EMPTY;
    if (!(how.flags & O_CREAT) || (how.flags & (O_PATH | O_DIRECTORY)) ||
        caller_read_path(caller, path.address, place.path) < 0 ||
        (how.resolve ? find_restricted(caller, path.at, how.resolve, &place)
                     : lookup_place(caller, path.at, &place)) < 0)
        return ANSWER_CONTINUE;
    for (int links = 0; links <= LINK_LIMIT; links++) {
        int file = open_place(broker, caller, &place, &how);
        if (file >= 0)
            return caller_give_fd(caller, file, how.flags & O_CLOEXEC);
        if (file != -1 || errno != ELOOP)
            return file;
        /* A symlink that leads nowhere has its target made. */
        if ((how.flags & O_NOFOLLOW) || follow_name(caller, path.at, how.resolve, &place) < 0)
            break;
    }
    return ANSWER_CONTINUE;
}

long broker_openat2(const struct broker *broker, const struct caller *caller,
                    struct path_argument path, uint64_t how_address, uint64_t how_size)
{
    struct open_how how;
    if (how_size != sizeof how || caller_read(caller, how_address, &how, sizeof how) < 0 ||
        !(how.flags & O_CREAT))
        return ANSWER_CONTINUE;
    /* The kernel checks the flags before it looks at the path. */
    if (syscall(SYS_openat2, AT_FDCWD, "", &how, sizeof how) < 0 && errno != ENOENT)
        return -1;
    return broker_open(broker, caller, path, how);
}
