#include "sandbox/linux/broker/blocks.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "sandbox/linux/broker/access.h"
#include "sandbox/linux/broker/git.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void restore_errno(const int *saved)
{
    errno = *saved;
}

#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

static bool wants_block(const struct caller *caller)
{
    return caller->names_blocks && !caller->block->target[0];
}

void block_note(const struct caller *caller, enum operation operation, const char *target)
{
    KEEP_ERRNO;
    struct block *block = caller->block;
    char path[64];
    if (!wants_block(caller) || !path_copy(block->target, target))
        return;
    block->operation = operation;
    (void)snprintf(path, sizeof path, "/proc/%d/comm", caller_process(caller));
    ssize_t length = read_kernel_file(AT_FDCWD, path, block->program, sizeof block->program);
    if (length > 0)
        block->program[length - 1] = '\0';
}

static bool is_device_path(const char *path)
{
    return path_within(path, "/dev") && !path_within(path, POLICY_SCRATCH);
}

/* `needed` is what the file's own permissions would have to allow. */
static void note_write(const struct broker *broker, const struct caller *caller, const char *path,
                       int file, int needed)
{
    if (path[0] != '/' || path_within(path, "/proc") || is_device_path(path) ||
        git_can_do_without(caller, path))
        return;
    block_note(caller, OPERATION_WRITE, path);
    /* The permissions of what covers a hidden file say nothing about that file. */
    caller->block->is_futile =
        rules_decide(&broker->plan->resolved->rules, path).access == ACCESS_READ &&
        faccessat(file, "", needed, AT_EACCESS | AT_EMPTY_PATH) < 0 && errno == EACCES;
}

static bool is_closed(const struct broker *broker, const struct place *place, enum naming naming,
                      int file)
{
    enum guarding tolerated = naming >= NAMING_MOVES ? GUARDING_NONE : GUARDING_PARENT;
    if (guards_check(&broker->guards, place) > tolerated)
        return true;
    if (broker->plan->level == LEVEL_GATE)
        return !may_name(broker->plan, place);
    return is_sealed(place->folder) || (file >= 0 && is_sealed(file));
}

long block_name(const struct broker *broker, const struct caller *caller, const struct place *place,
                enum naming naming, long answer)
{
    KEEP_ERRNO;
    char path[PATH_MAX];
    if (answer >= 0 || !wants_block(caller) || place->folder < 0 || !place->name[0] ||
        words_contain(". ..", place->name))
        return answer;
    AUTO_CLOSE int file = openat(place->folder, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    bool is_moot = file >= 0 ? naming <= NAMING_MAKES_SPECIAL
                             : naming == NAMING_REMOVES || naming == NAMING_MOVES;
    if (!is_moot && is_closed(broker, place, naming, file) && path_of_place(place, path)) {
        note_write(broker, caller, path, place->folder, W_OK | X_OK);
        caller->block->changes_name = caller->block->target[0];
        caller->block->makes_special = caller->block->target[0] && naming == NAMING_MAKES_SPECIAL;
    }
    return answer;
}

void block_change(const struct broker *broker, const struct caller *caller, int file)
{
    KEEP_ERRNO;
    char path[PATH_MAX];
    struct stat status;
    if (!wants_block(caller) || fstat(file, &status) < 0 || !path_of(file, path) ||
        (broker->plan->level != LEVEL_GATE && !is_sealed(file)))
        return;
    note_write(broker, caller, path, file, status.st_uid == geteuid() ? F_OK : W_OK);
}

static bool was_passed_for_writing(const struct broker *broker, const struct stat *status)
{
    VECTOR_EACH (entry, broker->inherited)
        if ((entry->flags & O_ACCMODE) != O_RDONLY && same_file(&entry->status, status))
            return true;
    return false;
}

void block_opening(const struct broker *broker, const struct caller *caller, int file)
{
    KEEP_ERRNO;
    char path[PATH_MAX];
    struct stat status;
    if (!wants_block(caller) || fstat(file, &status) < 0 || status.st_nlink == 0 ||
        S_ISLNK(status.st_mode) || S_ISSOCK(status.st_mode) || !path_of(file, path) ||
        was_passed_for_writing(broker, &status))
        return;
    if (broker->plan->level != LEVEL_GATE ? !is_sealed(file)
                                          : floor_serves(broker->plan, file, FLOOR_REWRITES))
        return;
    if (!is_device_path(path))
        note_write(broker, caller, path, file, W_OK);
    else if (broker->plan->level == LEVEL_GATE)
        block_note(caller, OPERATION_DEVICE, path);
}

void block_missing(const struct broker *broker, const struct caller *caller, const char *path)
{
    KEEP_ERRNO;
    /* Only stile, outside, can tell whether the host has one there. */
    if (wants_block(caller) && broker->plan->level != LEVEL_GATE && is_device_path(path) &&
        !path_within(path, "/dev/fd") && !path_within(path, "/dev/pts") &&
        faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) < 0)
        block_note(caller, OPERATION_DEVICE, path);
}
