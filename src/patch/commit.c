/* A file is written in place. That keeps its mode, owner, attributes and links, and needs no more
 * than that one file to be writable. The old text stays in memory, for undoing. */
#include "patch/commit.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum step_kind {
    STEP_MADE,
    STEP_WRITTEN,
    STEP_REMOVED,
};

struct step {
    enum step_kind kind;
    const char *path;
    const struct file_state *old;
};

struct journal {
    struct arena *arena;
    VECTOR(struct step) steps;
};

/* Comes before each step, so that recording one that was taken can't fail. */
static bool make_room(struct journal *journal)
{
    return arena_reserve(journal->arena, &journal->steps.items, &journal->steps.capacity,
                         journal->steps.count, sizeof(struct step));
}

static void record(struct journal *journal, struct step step)
{
    journal->steps.items[journal->steps.count++] = step;
}

static bool make_parents(struct journal *journal, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const char *folder = arena_strndup(journal->arena, path, (size_t)(slash - path));
        if (!folder || !make_room(journal))
            return false;
        if (access(folder, F_OK) == 0)
            continue;
        if (mkdir(folder, ACCESSPERMS) < 0)
            return false;
        record(journal, (struct step){.kind = STEP_MADE, .path = folder});
    }
    return true;
}

static int open_old(const char *path)
{
    return open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

static int open_new(const char *path, const struct file_state *state)
{
    mode_t mode = state->mode ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

/* Truncating last reuses the file's blocks, so a full disk lets the old text back in. */
static bool fill(int fd, struct bytes content)
{
    return write_all(fd, content.start, content.length) == 0 &&
           ftruncate(fd, (off_t)content.length) == 0;
}

static bool fill_new(int fd, const struct file_state *state)
{
    if (!fill(fd, state->content))
        return false;
    /* Only root can give a file away, and only for root does it matter. */
    return !state->mode || ((geteuid() != 0 || fchown(fd, state->owner, state->group) == 0) &&
                            fchmod(fd, state->mode & ACCESSPERMS) == 0);
}

static bool remove_old(struct journal *journal, const struct target *target)
{
    if (!target->old.content.start)
        return true;
    if (!make_room(journal) || unlink(target->path) < 0)
        return false;
    record(journal, (struct step){STEP_REMOVED, target->path, &target->old});
    return true;
}

static int create(struct journal *journal, const struct target *target)
{
    bool ready = make_parents(journal, target->path) && make_room(journal);
    int fd = ready ? open_new(target->path, &target->new) : -1;
    if (fd >= 0)
        record(journal, (struct step){.kind = STEP_MADE, .path = target->path});
    return fd;
}

static bool write_new(struct journal *journal, const struct target *target)
{
    if (!target->old.content.start || target->is_replaced) {
        AUTO_CLOSE int fd = remove_old(journal, target) ? create(journal, target) : -1;
        return fd >= 0 && fill_new(fd, &target->new) && close(take_fd(&fd)) == 0;
    }
    AUTO_CLOSE int fd = make_room(journal) ? open_old(target->path) : -1;
    if (fd < 0)
        return false;
    record(journal, (struct step){STEP_WRITTEN, target->path, &target->old});
    return fill(fd, target->new.content) && close(take_fd(&fd)) == 0;
}

/* Meets the sandbox as the change would. The caller undoes what it leaves. */
static bool rehearse(struct journal *journal, const struct target *target)
{
    bool exists = target->old.content.start != NULL;
    if (target->is_replaced && exists)
        return rename(target->path, target->path) == 0;
    if (!target->new.content.start)
        return true;
    AUTO_CLOSE int fd = exists ? open_old(target->path) : create(journal, target);
    return fd >= 0;
}

static bool undo_step(const struct step *step)
{
    if (step->kind == STEP_MADE)
        return remove(step->path) == 0;
    if (S_ISLNK(step->old->mode))
        return symlink(step->old->content.start, step->path) == 0;
    bool written = step->kind == STEP_WRITTEN;
    AUTO_CLOSE int fd = written ? open_old(step->path) : open_new(step->path, step->old);
    return fd >= 0 && (written ? fill(fd, step->old->content) : fill_new(fd, step->old));
}

/* Returns a path that is not as it was, or NULL. */
static const char *undo(struct journal *journal)
{
    const char *stuck = NULL;
    while (journal->steps.count > 0) {
        const struct step *step = &journal->steps.items[--journal->steps.count];
        if (!undo_step(step))
            stuck = step->path;
    }
    return stuck;
}

static int fail(struct journal *journal, const struct target *target, struct error *error)
{
    error_errno(error, "cannot %s %s", target->new.content.start ? "write" : "remove",
                target->name);
    const char *stuck = undo(journal);
    return stuck ? error_advise(error, "check %s, which could not be put back as it was", stuck)
                 : error_wrap(error, "no file was changed");
}

/* Removals come last, so that a file that moves is always somewhere. */
static int change_all(struct journal *journal, const target_list *targets, struct error *error)
{
    VECTOR_EACH (each, targets)
        if ((*each)->is_changed && (*each)->new.content.start && !write_new(journal, *each))
            return fail(journal, *each, error);
    VECTOR_EACH (each, targets)
        if (!(*each)->new.content.start && !remove_old(journal, *each))
            return fail(journal, *each, error);
    return 0;
}

int commit_targets(struct arena *arena, const target_list *targets, struct error *error)
{
    struct journal journal = {.arena = arena};
    /* A blocked call may wait for an answer and be killed there, so nothing may be half done. */
    VECTOR_EACH (each, targets)
        if ((*each)->is_changed && (!rehearse(&journal, *each) || undo(&journal)))
            return fail(&journal, *each, error);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int result = change_all(&journal, targets, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}
