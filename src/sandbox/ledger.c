#include "sandbox/ledger.h"

#include "base/file.h"
#include "base/path.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static bool entry_path(char entry[PATH_MAX], const char *state, const char *root)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (const char *byte = root; *byte; byte++)
        hash = (hash ^ (unsigned char)*byte) * UINT64_C(0x100000001b3);
    return state && snprintf(entry, PATH_MAX, "%s/roots/%016" PRIx64, state, hash) < PATH_MAX;
}

bool ledger_covers(const char *state, const char *path)
{
    char folder[PATH_MAX];
    char entry[PATH_MAX];
    for (bool more = path_copy(folder, path); more; more = path_to_parent(folder))
        if (entry_path(entry, state, folder) && access(entry, F_OK) == 0)
            return true;
    return false;
}

/* A folder made by root in another user's home, as under `sudo -E`, would lock that user out. */
static bool is_ours_to_make(const char *path)
{
    char nearest[PATH_MAX];
    struct stat status;
    for (bool more = path_copy(nearest, path); more; more = path_to_parent(nearest))
        if (stat(nearest, &status) == 0)
            return geteuid() != 0 || status.st_uid == 0;
    return false;
}

void ledger_enter(const char *state, const char *root)
{
    char entry[PATH_MAX];
    char folder[PATH_MAX];
    if (!entry_path(entry, state, root) || access(entry, F_OK) == 0 ||
        !path_join(folder, state, "roots") || !is_ours_to_make(folder) ||
        make_folders(AT_FDCWD, folder, 0700) < 0)
        return;
    AUTO_CLOSE int fd = open(entry, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        (void)dprintf(fd, "%s\n", root);
}
