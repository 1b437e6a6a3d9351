/* Calls that make or remove a name. Where the policy does not allow one, the floor refuses it. */
#include "base/file.h"
#include "sandbox/linux/broker/access.h"
#include "sandbox/linux/broker/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static int admit(const struct broker *broker, const struct caller *caller,
                 const struct place *place)
{
    if (!may_name(broker->plan, place))
        return ANSWER_CONTINUE;
    return caller_is_waiting(caller) ? 0 : -1;
}

/* Finds the place of a new entry. A guard above `tolerated` refuses it. Returns 0 or an answer. */
static int find_new_place(const struct broker *broker, const struct caller *caller,
                          struct path_argument path, enum guarding tolerated, struct place *place)
{
    if (lookup_place_at(caller, path.at, path.address, place) < 0)
        return -1;
    if (guards_check(&broker->guards, place) <= tolerated)
        return admit(broker, caller, place);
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
    int answer = caller_adopt_umask(caller) < 0
                     ? -1
                     : find_new_place(broker, caller, path, GUARDING_PARENT, &place);
    return answer ? answer : mkdirat(place.folder, place.last, mode);
}

long broker_mknod(const struct broker *broker, const struct caller *caller,
                  struct path_argument path, mode_t mode, unsigned device)
{
    AUTO_PLACE struct place place = PLACE_EMPTY;
    int answer = caller_adopt_umask(caller) < 0
                     ? -1
                     : find_new_place(broker, caller, path, GUARDING_NONE, &place);
    return answer ? answer : syscall(SYS_mknodat, place.folder, place.last, mode, device);
}

long broker_symlink(const struct broker *broker, const struct caller *caller, uint64_t target,
                    struct path_argument path)
{
    AUTO_PLACE struct place place = PLACE_EMPTY;
    char text[PATH_MAX];
    if (caller_read_path(caller, target, text) < 0)
        return -1;
    errno = ENOENT;
    int answer = text[0] ? find_new_place(broker, caller, path, GUARDING_NONE, &place) : -1;
    return answer ? answer : symlinkat(text, place.folder, place.last);
}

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
    int answer = source < 0 ? -1 : find_new_place(broker, caller, to, GUARDING_NONE, &place);
    /* With walls the kernel sees to this, as it links only within one mount. */
    AUTO_PLACE struct place origin = PLACE_EMPTY;
    if (!answer && broker->plan->level == LEVEL_GATE && !may_change(broker->plan, source, NULL) &&
        !(lookup_place_at(caller, from.at, from.address, &origin) == 0 &&
          may_change(broker->plan, source, &origin)))
        answer = ANSWER_CONTINUE;
    return answer ? answer
                  : linkat(AT_FDCWD, path_of_fd(source).text, place.folder, place.last,
                           AT_SYMLINK_FOLLOW);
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
    if (!may_name(broker->plan, &source) || !may_name(broker->plan, &destination))
        return ANSWER_CONTINUE;
    return syscall(SYS_renameat2, source.folder, source.last, destination.folder, destination.last,
                   flags);
}

long broker_unlink(const struct broker *broker, const struct caller *caller,
                   struct path_argument path, int flags)
{
    AUTO_PLACE struct place place = PLACE_EMPTY;
    if ((flags & ~AT_REMOVEDIR) || lookup_place_at(caller, path.at, path.address, &place) < 0 ||
        !place.name[0])
        return ANSWER_CONTINUE;
    int answer = admit(broker, caller, &place);
    return answer ? answer : unlinkat(place.folder, place.last, flags);
}
