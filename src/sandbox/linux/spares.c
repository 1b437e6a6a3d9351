#include "sandbox/linux/spares.h"

#include "base/file.h"
#include "base/path.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    SPARE_COUNT = 3,
    ABANDONED_AFTER_S = 7 * 24 * 60 * 60,
};

/* Those of runs that were killed. */
static void sweep(const char *folder)
{
    AUTO_LISTING struct listing listing;
    struct stat status;
    listing_open(&listing, AT_FDCWD, folder);
    for (const struct dirent64 *entry; (entry = listing_next(&listing));)
        if (fstatat(listing.fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            time(NULL) - status.st_mtime > ABANDONED_AFTER_S)
            unlinkat(listing.fd, entry->d_name, AT_REMOVEDIR);
}

/* Making the state folder inside a root would be litter. */
static bool may_use(const char *state, const struct resolved *resolved)
{
    char above[PATH_MAX];
    return state && (access(state, F_OK) == 0 ||
                     (path_copy(above, state) && path_to_parent(above) &&
                      rules_decide(&resolved->rules, above).access != ACCESS_WRITE));
}

void spares_make(struct arena *arena, const char *state, struct resolved *resolved)
{
    char spelled[PATH_MAX];
    char folder[PATH_MAX];
    if (!may_use(state, resolved) || !path_join(spelled, state, "spare") ||
        make_folders(AT_FDCWD, spelled, S_IRWXU) < 0 || !realpath(spelled, folder))
        return;
    sweep(folder);
    while (resolved->spares.count < SPARE_COUNT) {
        char *path = arena_printf(arena, "%s/XXXXXX", folder);
        if (!path || !mkdtemp(path) || !VECTOR_PUSH(arena, &resolved->spares, path))
            return;
    }
}

int spares_make_folder(const struct floor *floor, string_list *spares, const char *path)
{
    char above[PATH_MAX];
    path_copy(above, path);
    path_to_parent(above);
    AUTO_CLOSE int folder = open_exactly(AT_FDCWD, above, O_DIRECTORY);
    if (folder < 0)
        return -1;
    if (spares->count && floor_splits(floor, above) &&
        renameat2(AT_FDCWD, spares->items[spares->count - 1], folder, path_name(path),
                  RENAME_NOREPLACE) == 0) {
        spares->count--;
        return utimensat(folder, path_name(path), NULL, AT_SYMLINK_NOFOLLOW);
    }
    return mkdirat(folder, path_name(path), S_IRWXU);
}

void spares_remove(string_list *spares)
{
    while (spares->count)
        rmdir(spares->items[--spares->count]);
}
