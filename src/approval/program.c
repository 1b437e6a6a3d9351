#include "approval/program.h"

#include "base/path.h"
#include "policy/environment.h"
#include "state/ledger.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int add_root(struct finder *finder, const char *path, struct error *error)
{
    struct trail trail = {0};
    if (follow_path(&finder->follower, path, &trail, error) < 0)
        return -1;
    return !trail.end.path || VECTOR_PUSH(finder->follower.arena, &finder->roots, trail.end.path)
               ? 0
               : error_no_memory(error);
}

int finder_open(struct arena *arena, const struct policy *policy, struct finder *finder,
                struct error *error)
{
    *finder = (struct finder){.follower.arena = arena, .policy = policy};
    VECTOR_EACH (entry, &policy->entries)
        if (entry->kind == RULE_WRITE && add_root(finder, entry->path, error) < 0)
            return -1;
    /* Other runs write there, whatever this one may. */
    return add_root(finder, "/tmp", error);
}

static bool is_exposed(const struct finder *finder, const char *path, bool ever)
{
    /* Links in /proc lead elsewhere for each process. */
    if (path_within(path, "/proc"))
        return true;
    VECTOR_EACH (root, &finder->roots)
        if (path_within(path, *root))
            return true;
    return ever && ledger_covers(finder->policy->places.state, path);
}

/* With `ever`, the roots of earlier runs count too. */
static bool is_fixed(struct finder *finder, const char *path, bool ever)
{
    struct trail trail = {0};
    struct error ignored;
    if (follow_path(&finder->follower, path, &trail, &ignored) < 0)
        return false;
    VECTOR_EACH (link, &trail.links)
        if (is_exposed(finder, link->path, ever))
            return false;
    return !trail.end.path || !is_exposed(finder, trail.end.path, ever);
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static struct program found(struct finder *finder, const char *path, bool way_is_fixed)
{
    const char *copy = arena_strdup(finder->follower.arena, path);
    return (struct program){copy, copy && way_is_fixed && is_fixed(finder, path, true)};
}

struct program finder_locate(struct finder *finder, const char *folder, const char *word)
{
    char path[PATH_MAX];
    if (strchr(word, '/'))
        return path_join(path, folder, word) && is_program(path) ? found(finder, path, true)
                                                                 : (struct program){0};
    const char *rest = environment_get(finder->policy->environment, "PATH");
    bool way_is_fixed = true;
    for (size_t length = 0; rest; rest = rest[length] ? rest + length + 1 : NULL) {
        length = strcspn(rest, ":");
        if (*rest != '/' ||
            snprintf(path, sizeof path, "%.*s/%s", (int)length, rest, word) >= PATH_MAX)
            way_is_fixed = false;
        else if (is_program(path))
            return found(finder, path, way_is_fixed);
        else
            way_is_fixed = way_is_fixed && is_fixed(finder, path, false);
    }
    return (struct program){0};
}

bool finder_loads_fixed_code(struct finder *finder)
{
    static const struct {
        const char *name, *separators;
    } lists[] = {
        {"LD_LIBRARY_PATH", ":;"}, {"LD_PRELOAD", ": "}, {"LD_AUDIT", ":"}, {"BASH_ENV", ""}};
    ARRAY_EACH (list, lists) {
        const char *text = environment_get(finder->policy->environment, list->name);
        char *rest = text && *text ? arena_strdup(finder->follower.arena, text) : NULL;
        if (text && *text && !rest)
            return false;
        /* An empty entry is the working folder. */
        for (const char *path; (path = strsep(&rest, list->separators));)
            if (path[0] != '/' || !is_fixed(finder, path, true))
                return false;
    }
    return true;
}
