#include "state/layer.h"

#include "base/file.h"
#include "base/path.h"
#include "base/replace.h"
#include "base/tree.h"
#include "state/merge.h"
#include "state/record.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

/* Of one length. */
#define USED "used-"
#define IDLE "idle-"

#define LOCK_FOLDER "lock"

enum {
    PATIENCE_MS = 10000,
    PAUSE_MS = 2,
    REST_MS = 30,
};

struct number {
    char text[16];
};

static struct number generation(unsigned index)
{
    struct number number;
    (void)snprintf(number.text, sizeof number.text, "%u", index);
    return number;
}

static int lock(int folder, const char *name, int how)
{
    AUTO_CLOSE int fd = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 || flock(fd, how) < 0 ? -1 : take_fd(&fd);
}

/* Held while the generations are counted or changed. Its holder may have been stopped. */
static int lock_generations(const struct layer_locks *locks, int how)
{
    int fd = -1;
    for (int waited = 0; waited < PATIENCE_MS; waited += PAUSE_MS) {
        if ((fd = lock(locks->project, LOCK_FOLDER, how | LOCK_NB)) >= 0 || errno != EWOULDBLOCK)
            break;
        (void)poll(NULL, 0, PAUSE_MS);
    }
    return fd;
}

static unsigned count_generations(const struct layer_locks *locks)
{
    unsigned count = 0;
    while (faccessat(locks->project, generation(count + 1).text, F_OK, 0) == 0)
        count++;
    return count;
}

bool layer_project(int folder, const char *path, char project[PATH_MAX])
{
    char file[PATH_MAX];
    ssize_t length =
        path_join(file, path, "project") ? read_kernel_file(folder, file, project, PATH_MAX) : -1;
    if (length <= 0)
        return false;
    project[length - 1] = '\0';
    return true;
}

static bool create(const char *path, const char *project)
{
    char file[PATH_MAX];
    char line[PATH_MAX + 1];
    int length = snprintf(line, sizeof line, "%s\n", project);
    return path_join(file, path, LAYER_DIRECT "/.") && record_prepare(file) &&
           path_join(file, path, LOCK_FOLDER "/.") && record_prepare(file) &&
           path_join(file, path, "project") && replace_file(file, line, (size_t)length, true) == 0;
}

int layer_open(const char *path, const char *project, struct layer_locks *locks)
{
    char owner[PATH_MAX];
    struct stat status;
    if (!layer_project(AT_FDCWD, path, owner) && !create(path, project))
        return -1;
    AUTO_CLOSE int folder = lock(AT_FDCWD, path, LOCK_SH | LOCK_NB);
    if (folder < 0 || fstat(folder, &status) < 0 || faccessat(folder, LAYER_DIRECT, W_OK, 0) < 0 ||
        !layer_project(folder, ".", owner))
        return -1;
    /* Two paths can have one hash, and root's files would lock another user out. */
    errno = EPERM;
    if (strcmp(owner, project) != 0 || status.st_uid != geteuid())
        return -1;
    locks->project = take_fd(&folder);
    return 0;
}

static bool has_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* Gives a locked slot the other prefix. */
static bool relabel(int project, const char *name, const char *prefix, struct lease *lease)
{
    (void)snprintf(lease->slot, sizeof lease->slot, "%s%.16s", prefix, name + strlen(prefix));
    return renameat(project, name, project, lease->slot) == 0;
}

static int claim(int project, const char *name, struct lease *lease)
{
    AUTO_CLOSE int slot = lock(project, name, LOCK_EX | LOCK_NB);
    return slot >= 0 && relabel(project, name, USED, lease) ? take_fd(&slot) : -1;
}

/* The kernel takes a run's mounts apart a moment after it has ended. */
static bool has_rested(int project, const char *name)
{
    struct stat status;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return fstatat(project, name, &status, 0) == 0 &&
           llabs(record_time(now) - record_time(status.st_ctim)) > REST_MS * 1000000LL;
}

static int find_slot(int project, struct lease *lease)
{
    AUTO_LISTING struct listing listing;
    listing_open(&listing, project, ".");
    int slot = -1;
    for (const struct dirent64 *entry; slot < 0 && (entry = listing_next(&listing));)
        if (has_prefix(entry->d_name, IDLE) && has_rested(project, entry->d_name))
            slot = claim(project, entry->d_name, lease);
    /* Another run may be first to take a new one. */
    for (uint64_t id = 0; slot < 0;) {
        char name[sizeof lease->slot];
        if (getrandom(&id, sizeof id, 0) < 0)
            return -1;
        (void)snprintf(name, sizeof name, IDLE "%016" PRIx64, id);
        if (make_folders(project, name, S_IRWXU) < 0)
            return -1;
        slot = claim(project, name, lease);
        if (slot < 0 && errno != EWOULDBLOCK && errno != ENOENT)
            return -1;
    }
    return slot;
}

/* Returns how many generations are left. */
static unsigned merge_unused(const struct layer_locks *locks)
{
    unsigned count = count_generations(locks);
    for (; count > 1; count--) {
        struct number upper = generation(count);
        struct number lower = generation(count - 1);
        AUTO_CLOSE int upper_lock = lock(locks->project, upper.text, LOCK_EX | LOCK_NB);
        AUTO_CLOSE int lower_lock = lock(locks->project, lower.text, LOCK_EX | LOCK_NB);
        if (upper_lock < 0 || lower_lock < 0 ||
            merge_layers(locks->project, upper.text, lower.text) < 0)
            break;
    }
    return count;
}

void layer_lease(struct layer_locks *locks, struct lease *lease)
{
    bool overflows = faccessat(locks->project, generation(GENERATION_LIMIT + 1).text, F_OK, 0) == 0;
    AUTO_CLOSE int counting = lock_generations(locks, overflows ? LOCK_EX : LOCK_SH);
    *lease = (struct lease){0};
    if (counting < 0)
        return;
    unsigned count = overflows ? merge_unused(locks) : count_generations(locks);
    count = count < GENERATION_LIMIT ? count : GENERATION_LIMIT;
    /* Merging goes from the top down, so this lock stands for those below too. */
    if (count && replace_fd(&locks->generation,
                            lock(locks->project, generation(count).text, LOCK_SH | LOCK_NB)))
        lease->generations = count;
    if (!replace_fd(&locks->slot, find_slot(locks->project, lease)))
        lease->slot[0] = '\0';
}

/* Calls `visit` on all in the overlays' folders of one part of a slot, until it fails. */
static int visit_content(int slot, const char *part, int (*visit)(int folder, const char *name))
{
    AUTO_LISTING struct listing overlays;
    listing_open(&overlays, slot, part);
    for (const struct dirent64 *overlay; (overlay = listing_next(&overlays));) {
        AUTO_LISTING struct listing content;
        if (!listing_open(&content, overlays.fd, overlay->d_name) &&
            visit(overlays.fd, overlay->d_name) < 0)
            return -1;
        for (const struct dirent64 *entry; (entry = listing_next(&content));)
            if (visit(content.fd, entry->d_name) < 0)
                return -1;
    }
    return 0;
}

void layer_sweep(const struct layer_locks *locks)
{
    AUTO_LISTING struct listing listing;
    listing_open(&listing, locks->project, ".");
    for (const struct dirent64 *entry; (entry = listing_next(&listing));) {
        const char *name = entry->d_name;
        AUTO_CLOSE int slot =
            has_prefix(name, USED) ? lock(locks->project, name, LOCK_EX | LOCK_NB) : -1;
        /* A volatile overlay leaves a mark in `work`, with which the next one would not mount. */
        if (slot >= 0 && visit_content(slot, "upper", tree_remove) == 0 &&
            visit_content(slot, "work", tree_remove) == 0)
            relabel(locks->project, name, IDLE, &(struct lease){0});
    }
}

static int stop_at_once(int folder, const char *name)
{
    (void)folder, (void)name;
    return -1;
}

bool layer_is_written(const struct layer_locks *locks)
{
    return locks->slot >= 0 && visit_content(locks->slot, "upper", stop_at_once) < 0;
}

int layer_commit(struct layer_locks *locks)
{
    AUTO_CLOSE int changing = lock_generations(locks, LOCK_EX);
    if (changing < 0)
        return -1;
    close_fd(&locks->generation);
    unsigned count = count_generations(locks);
    if (renameat(locks->slot, "upper", locks->project, generation(count + 1).text) < 0)
        return -1;
    merge_unused(locks);
    return 0;
}

void layer_close(struct layer_locks *locks)
{
    close_fd(&locks->generation);
    close_fd(&locks->slot);
    close_fd(&locks->project);
}

int layer_clear(const char *path)
{
    AUTO_CLOSE int folder = lock(AT_FDCWD, path, LOCK_EX | LOCK_NB);
    if (folder < 0)
        return -1;
    /* First, so that what an interrupted clearing leaves is made whole again. */
    (void)unlinkat(folder, "project", 0);
    return tree_remove(AT_FDCWD, path);
}
