#include "sandbox/linux/broker/access.h"

#include "base/file.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

/* Starting from the folder saves half the time. It is used only under the broker's lock. */
static bool read_own_link(int file, char path[PATH_MAX])
{
    static int folder = -1;
    if (folder < 0)
        folder = open("/proc/self/fd", O_PATH | O_DIRECTORY | O_CLOEXEC);
    return read_link(folder, path_name(path_of_fd(file).text), path);
}

bool path_of(int file, char path[PATH_MAX])
{
    AUTO_CLOSE int above = -1;
    while (!read_own_link(file, path)) {
        if (errno != ENAMETOOLONG || !replace_fd(&above, openat(file, "..", O_PATH | O_CLOEXEC)))
            return false;
        file = above;
    }
    return true;
}

bool path_of_place(const struct place *place, char path[PATH_MAX])
{
    return path_of(place->folder, path) && path_join(path, path, place->name);
}

static const struct rule *single_name_over(const struct plan *plan, const char *path)
{
    return plan->single_names.count ? rules_single_name(&plan->resolved->rules, path) : NULL;
}

/* A file system that ignores case may report the path as the caller spelled it. */
static bool is_respelled(const char *path, const char *guarded)
{
    size_t length = strlen(guarded);
    return strncasecmp(path, guarded, length) == 0 && (!path[length] || path[length] == '/') &&
           !path_within(path, guarded);
}

static bool is_writable(const struct plan *plan, const char *path)
{
    struct stat spelled;
    struct stat real;
    VECTOR_EACH (guard, &plan->guards) {
        const char *guarded = guard->cover.node->path;
        char prefix[PATH_MAX];
        if (!is_respelled(path, guarded))
            continue;
        path_copy(prefix, path);
        prefix[strlen(guarded)] = '\0';
        if (lstat(prefix, &spelled) == 0 && lstat(guarded, &real) == 0 &&
            same_file(&spelled, &real))
            return false;
    }
    /* A folder at a single name has no protected paths until it has become a root. */
    const struct rule *single = single_name_over(plan, path);
    if (single)
        return strcmp(single->path, path) == 0;
    return path[0] == '/' && rules_decide(&plan->resolved->rules, path).access == ACCESS_WRITE;
}

bool may_change_place(const struct plan *plan, const struct place *place)
{
    char path[PATH_MAX];
    if (!path_of(place->folder, path))
        return false;
    bool in_writable = is_writable(plan, path);
    if (!path_join(path, path, place->name))
        return in_writable;
    /* Else a root itself could be removed. */
    return is_writable(plan, path) && (in_writable || single_name_over(plan, path));
}

bool is_single_name(const struct plan *plan, const struct place *place)
{
    char path[PATH_MAX];
    if (!plan->single_names.count || !path_of_place(place, path))
        return false;
    const struct rule *single = single_name_over(plan, path);
    return single && strcmp(single->path, path) == 0;
}

bool may_name(const struct plan *plan, const struct place *place)
{
    return plan->level != LEVEL_GATE || may_change_place(plan, place);
}

bool may_change(const struct plan *plan, int file, const struct place *place)
{
    char path[PATH_MAX];
    if (path_of(file, path))
        return is_writable(plan, path);
    struct stat named;
    struct stat opened;
    return place && fstatat(place->folder, place->name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           fstat(file, &opened) == 0 && same_file(&named, &opened) && may_change_place(plan, place);
}

bool floor_serves(const struct plan *plan, int file, enum floor_right right)
{
    char path[PATH_MAX];
    if (!path_of(file, path))
        return false;
    VECTOR_EACH (rule, &plan->floor.rules)
        if ((rule->rights & right) && path_within(path, rule->path))
            return true;
    return false;
}

bool is_sealed(int file)
{
    struct statfs status;
    return fstatfs(file, &status) == 0 && (status.f_flags & ST_RDONLY);
}
