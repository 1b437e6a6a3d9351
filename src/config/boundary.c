#include "config/boundary.h"

#include "base/words.h"
#include "config/variables.h"
#include "git/repository.h"

#include <sys/stat.h>

const char *mode_name(enum sandbox_mode mode)
{
    if (mode == MODE_FULL_ACCESS)
        return "danger-full-access";
    return mode == MODE_WORKSPACE_WRITE ? "workspace-write" : "read-only";
}

static enum sandbox_mode default_mode(const struct settings *settings)
{
    char top[PATH_MAX];
    bool in_project = git_find_work_tree(settings->cwd.real, top) &&
                      !places_holds_home(&settings->places, settings->cwd.real);
    return in_project ? MODE_WORKSPACE_WRITE : MODE_READ_ONLY;
}

/* Adds the entry, with its path made absolute from `folder`. */
static int add_entry(struct settings *settings, struct policy *policy, const char *folder,
                     struct rule entry, struct error *error)
{
    entry.path = places_absolute(settings->arena, &settings->places, folder, entry.path, error);
    if (!entry.path)
        return error_wrap(error, "%s", entry.origin);
    return VECTOR_PUSH(settings->arena, &policy->entries, entry) ? 0 : error_no_memory(error);
}

static int add_each(struct settings *settings, struct policy *policy, const string_list *paths,
                    struct rule entry, struct error *error)
{
    VECTOR_EACH (path, paths) {
        entry.path = *path;
        if (add_entry(settings, policy, settings->cwd.spelled, entry, error) < 0)
            return -1;
    }
    return 0;
}

static int add_workspace(struct settings *settings, struct policy *policy, struct error *error)
{
    const struct value *table = value_get(settings->root, "sandbox_workspace_write");
    policy->network = value_is_true(value_get(table, "network_access"));
    struct rule cwd = {policy->cwd, RULE_WRITE, RULE_IMPLIED | RULE_FOLDER, "the working folder"};
    struct rule added = {NULL, RULE_WRITE, RULE_FOLDER, "--add-dir"};
    if (add_entry(settings, policy, "/", cwd, error) < 0 ||
        add_each(settings, policy, &settings->request->add_dirs, added, error) < 0)
        return -1;
    VALUE_EACH (path, value_get(table, "writable_roots")) {
        unsigned flags = value_from_command_line(path) ? 0 : RULE_OPTIONAL;
        struct rule root = {path->string, RULE_WRITE, flags, "writable_roots"};
        if (add_entry(settings, policy, path->source->folder, root, error) < 0)
            return -1;
    }
    struct rule tmp = {"/tmp", RULE_WRITE, RULE_TEMPORARY | RULE_OPTIONAL, "the temporary folder"};
    if (!value_is_true(value_get(table, "exclude_slash_tmp")) &&
        add_entry(settings, policy, "/", tmp, error) < 0)
        return -1;
    tmp.path = settings->places.tmpdir;
    tmp.origin = "$TMPDIR";
    if (!tmp.path || value_is_true(value_get(table, "exclude_tmpdir_env_var")))
        return 0;
    return add_entry(settings, policy, "/", tmp, error);
}

/* A misspelt folder is an error in every mode, so that it does not wait for the day it matters. */
static int check_unused_folders(struct settings *settings, struct error *error)
{
    VECTOR_EACH (folder, &settings->request->add_dirs) {
        const char *path = places_absolute(settings->arena, &settings->places,
                                           settings->cwd.spelled, *folder, error);
        struct stat status;
        if (!path)
            return error_wrap(error, "--add-dir");
        if (stat(path, &status) < 0) {
            error_errno(error, "--add-dir: cannot use %s", path);
            return error_advise(error, "create it, or leave it out");
        }
    }
    return 0;
}

static int add_entries(struct settings *settings, struct boundary *boundary, struct error *error)
{
    struct policy *policy = &boundary->policy;
    struct rule all = {"/", RULE_READ, RULE_IMPLIED, mode_name(boundary->mode)};
    struct rule shown = {NULL, RULE_SHOW, RULE_OPTIONAL, "--allow-read"};
    if (add_entry(settings, policy, "/", all, error) < 0 ||
        add_each(settings, policy, &settings->request->allow_read, shown, error) < 0)
        return -1;
    if (boundary->mode == MODE_WORKSPACE_WRITE)
        return add_workspace(settings, policy, error);
    if (check_unused_folders(settings, error) < 0)
        return -1;
    if (boundary->mode == MODE_FULL_ACCESS || !settings->request->add_dirs.count)
        return 0;
    return settings_notice(settings, error,
                           "--add-dir has no effect in read-only mode; add -s workspace-write");
}

int boundary_build(struct settings *settings, struct boundary *boundary, struct error *error)
{
    const struct value *mode = value_get(settings->root, "sandbox_mode");
    boundary->mode =
        mode ? (enum sandbox_mode)words_index(SANDBOX_MODES, mode->string) : default_mode(settings);
    boundary->policy = (struct policy){
        .unconfined = boundary->mode == MODE_FULL_ACCESS,
        .network = boundary->mode == MODE_FULL_ACCESS,
        .cwd = settings->cwd.spelled,
        .places = settings->places,
    };
    if (add_entries(settings, boundary, error) < 0)
        return -1;
    return variables_build(settings, boundary, error);
}
