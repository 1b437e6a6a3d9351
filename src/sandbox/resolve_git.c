/* Finds the files that decide which programs git runs when the user next calls it. */
#include "base/file.h"
#include "base/path.h"
#include "git/config.h"
#include "git/repository.h"
#include "policy/environment.h"
#include "sandbox/resolver.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    CONFIG_SIZE_LIMIT = 8 << 20,
    CONFIG_FILE_LIMIT = 256,  /* for one repository, includes counted */
    INCLUDE_DEPTH_LIMIT = 10, /* git's own */
    MODULE_NAME_DEPTH_LIMIT = 32,
};

static const char metadata[] = "git's metadata";

struct survey {
    struct resolver *resolver;
    string_list work_trees;   /* all that are known; each is inspected in turn */
    string_list git_folders;  /* those that have a rule of their own */
    string_list shared_hooks; /* core.hooksPath of the user and the system */
};

/* What one configuration and its includes say. */
struct settings {
    struct resolver *resolver;
    const char *file;
    unsigned depth, files_read;
    string_list hooks, submodule_names, submodule_paths;
    const char *work_tree;
};

static int push(struct resolver *resolver, string_list *list, const char *text)
{
    return text && VECTOR_PUSH(resolver->arena, list, text) ? 0 : error_no_memory(resolver->error);
}

static bool is_setting(const struct git_setting *setting, const char *section, const char *key)
{
    return strcmp(setting->section, section) == 0 && strcmp(setting->key, key) == 0;
}

static const char *expand_home(const struct resolver *resolver, const char *path)
{
    const char *home = resolver->policy->places.home;
    return home && strncmp(path, "~/", 2) == 0
               ? arena_printf(resolver->arena, "%s%s", home, path + 1)
               : path;
}

static int read_settings(struct settings *settings, const char *folder, const char *name);

static int include(struct settings *settings, const char *value)
{
    const char *path = expand_home(settings->resolver, value);
    if (!path)
        return error_no_memory(settings->resolver->error);
    char folder[PATH_MAX];
    path_copy(folder, settings->file);
    path_to_parent(folder);
    if (resolver_protect(settings->resolver, folder, path, 0, 0, "git's include.path") < 0)
        return -1;
    return settings->depth > INCLUDE_DEPTH_LIMIT ? 0 : read_settings(settings, folder, path);
}

static int note_setting(const struct git_setting *setting, void *context)
{
    struct settings *settings = context;
    struct resolver *resolver = settings->resolver;
    if (!setting->value || !setting->value[0])
        return 0;
    if (is_setting(setting, "include", "path") || is_setting(setting, "includeif", "path"))
        return include(settings, setting->value);
    if (is_setting(setting, "core", "hookspath"))
        return push(resolver, &settings->hooks, expand_home(resolver, setting->value));
    if (is_setting(setting, "submodule", "path"))
        return push(resolver, &settings->submodule_paths, setting->value);
    if (is_setting(setting, "submodule", "url") && setting->subsection)
        return push(resolver, &settings->submodule_names, setting->subsection);
    if (is_setting(setting, "core", "worktree"))
        settings->work_tree = setting->value;
    return 0;
}

static int read_settings(struct settings *settings, const char *folder, const char *name)
{
    struct error *error = settings->resolver->error;
    char file[PATH_MAX];
    if (!folder || !path_join(file, folder, name))
        return 0;
    size_t length = 0;
    char *text = read_file(settings->resolver->arena, AT_FDCWD, file, CONFIG_SIZE_LIMIT, &length);
    if (!text && errno == EFBIG)
        return error_set(error, "%s is larger than 8 MB; shorten it", file);
    if (!text && (errno == ENOMEM || errno == EMFILE || errno == ENFILE || errno == EIO))
        return error_errno(error, "can't read %s", file);
    if (!text)
        return 0; /* Then git can't read it either. */
    if (strlen(text) != length)
        return error_set(
            error,
            "%s holds a NUL byte, so its hooks can't be found; repair it, and save it as UTF-8",
            file);
    if (++settings->files_read > CONFIG_FILE_LIMIT)
        return error_set(error,
                         "git's configuration includes more than %d files, the last %s; "
                         "remove some",
                         CONFIG_FILE_LIMIT, file);
    const char *includer = settings->file;
    settings->file = file;
    settings->depth++;
    int result = git_parse_config(text, note_setting, settings);
    settings->depth--;
    settings->file = includer;
    return result;
}

/* A command that could change one of these could drop a path from the next run's protection. */
static int read_shared_file(struct settings *settings, const char *folder, const char *name)
{
    unsigned before = settings->files_read;
    if (!folder || folder[0] != '/' || !name)
        return 0;
    if (read_settings(settings, folder, name) < 0)
        return -1;
    return settings->files_read == before
               ? 0
               : resolver_protect(settings->resolver, folder, name, 0, 0, "git's configuration");
}

static int read_shared_settings(struct survey *survey)
{
    const struct places *places = &survey->resolver->policy->places;
    const char *config_home = environment_get(places->environment, "XDG_CONFIG_HOME");
    const char *global = environment_get(places->environment, "GIT_CONFIG_GLOBAL");
    struct settings settings = {.resolver = survey->resolver};
    if (read_shared_file(&settings, "/etc", "gitconfig") < 0 ||
        read_shared_file(&settings, places->home, ".gitconfig") < 0 ||
        read_shared_file(&settings, places->home, ".config/git/config") < 0 ||
        read_shared_file(&settings, config_home, "git/config") < 0 ||
        read_shared_file(&settings, global, global) < 0)
        return -1;
    survey->shared_hooks = settings.hooks;
    return 0;
}

static int queue_work_tree(struct survey *survey, const char *top)
{
    VECTOR_EACH (known, &survey->work_trees)
        if (strcmp(*known, top) == 0)
            return 0;
    return push(survey->resolver, &survey->work_trees, arena_strdup(survey->resolver->arena, top));
}

/* A submodule or a linked worktree matters only if the command could change it. */
static int queue_if_writable(struct survey *survey, const char *folder, const char *name)
{
    struct trail trail;
    if (resolver_follow(survey->resolver, folder, name, &trail) < 0)
        return -1;
    if (!S_ISDIR(trail.end.type) ||
        resolver_access(survey->resolver, trail.end.path) != ACCESS_WRITE)
        return 0;
    return queue_work_tree(survey, trail.end.path);
}

static bool has_entry(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return path_join(path, folder, name) && access(path, F_OK) == 0;
}

/* Each submodule's git folder lies below modules/, under a name that may hold slashes. */
static int queue_modules(struct survey *survey, const char *folder, const char *name,
                         unsigned depth)
{
    char path[PATH_MAX];
    if (depth > MODULE_NAME_DEPTH_LIMIT || !path_join(path, folder, name))
        return 0;
    if (depth > 0 && has_entry(path, "HEAD")) {
        struct settings settings = {.resolver = survey->resolver};
        if (read_settings(&settings, path, "config") < 0 ||
            read_settings(&settings, path, "config.worktree") < 0)
            return -1;
        return settings.work_tree ? queue_if_writable(survey, path, settings.work_tree) : 0;
    }
    AUTO_LISTING struct listing listing;
    listing_open(&listing, AT_FDCWD, path);
    for (const struct dirent64 *entry; (entry = listing_next(&listing));)
        if (entry->d_type == DT_DIR && queue_modules(survey, path, entry->d_name, depth + 1) < 0)
            return -1;
    return 0;
}

/* git looks into a submodule's folder even if that was never checked out, or has been removed. */
static int queue_listed_submodule(struct survey *survey, const char *top, const char *name)
{
    struct resolver *resolver = survey->resolver;
    struct trail trail;
    if (name[0] == '/' || strstr(name, ".."))
        return 0;
    if (resolver_follow(resolver, top, name, &trail) < 0)
        return -1;
    const char *folder = trail.end.path;
    if (!folder || resolver_access(resolver, folder) != ACCESS_WRITE)
        return 0;
    /* Then nothing but the list tells the next run of it. */
    if (!has_entry(folder, ".git") &&
        resolver_protect(resolver, top, ".gitmodules", 0, 0, metadata) < 0)
        return -1;
    return queue_work_tree(survey, folder);
}

static int note_submodule_path(const struct git_setting *setting, void *context)
{
    return is_setting(setting, "submodule", "path") ? note_setting(setting, context) : 0;
}

/* .gitmodules is writable, so it only adds to what .git says. */
static int queue_submodules(struct survey *survey, const char *top, struct settings *settings)
{
    char path[PATH_MAX];
    char *text = path_join(path, top, ".gitmodules")
                     ? read_file(survey->resolver->arena, AT_FDCWD, path, CONFIG_SIZE_LIMIT, NULL)
                     : NULL;
    if (text && git_parse_config(text, note_submodule_path, settings) < 0)
        return -1;
    VECTOR_EACH (submodule, &settings->submodule_paths)
        if (queue_listed_submodule(survey, top, *submodule) < 0)
            return -1;
    VECTOR_EACH (name, &settings->submodule_names)
        if (path_join(path, top, *name) && has_entry(path, ".git") &&
            queue_if_writable(survey, top, *name) < 0)
            return -1;
    return 0;
}

static int queue_linked_worktrees(struct survey *survey, const char *common)
{
    char folder[PATH_MAX];
    if (!path_join(folder, common, "worktrees"))
        return 0;
    AUTO_LISTING struct listing listing;
    listing_open(&listing, AT_FDCWD, folder);
    for (const struct dirent64 *entry; (entry = listing_next(&listing));) {
        char file[PATH_MAX];
        char pointer[PATH_MAX];
        if (path_join(file, folder, entry->d_name) && path_join(file, file, "gitdir") &&
            git_read_pointer(file, "", pointer) && path_to_parent(pointer) &&
            queue_if_writable(survey, "/", pointer) < 0)
            return -1;
    }
    return 0;
}

/* One inside another has no rule of its own, so that naming the outer as a root opens both. */
static int protect_git_folder(struct survey *survey, const struct trail *trail)
{
    struct resolver *resolver = survey->resolver;
    if (resolver_pin(resolver, trail, metadata) < 0)
        return -1;
    if (!trail->end.path)
        return 0;
    VECTOR_EACH (known, &survey->git_folders)
        if (path_within(trail->end.path, *known))
            return 0;
    if (push(resolver, &survey->git_folders, trail->end.path) < 0)
        return -1;
    return resolver_add(resolver, &trail->end,
                        (struct rule){.kind = RULE_PROTECT, .origin = metadata});
}

/* Moves `trail` on to where the pointer file folder/name leads, if it is one. */
static int follow_pointer(struct resolver *resolver, const char *folder, const char *name,
                          const char *prefix, struct trail *trail)
{
    char file[PATH_MAX];
    char target[PATH_MAX];
    if (!path_join(file, folder, name) || !git_read_pointer(file, prefix, target))
        return 0;
    return resolver_follow(resolver, "/", target, trail);
}

static int protect_hooks(struct resolver *resolver, const char *top, const string_list *hooks)
{
    VECTOR_EACH (path, hooks) {
        char folder[PATH_MAX];
        if (!path_join(folder, top, *path) || strcmp(folder, "/tmp") == 0)
            continue;
        /* Husky's hooks, in .husky/_, only run the scripts beside that folder. */
        if (strcmp(path_name(folder), "_") == 0 && strchr(*path, '/'))
            path_to_parent(folder);
        if (resolver_protect(resolver, "/", folder, RULE_INERT_AS_FILE, 1, "git's core.hooksPath") <
            0)
            return -1;
    }
    return 0;
}

static int inspect_git_folders(struct survey *survey, const char *top, const char *own,
                               const char *common)
{
    struct resolver *resolver = survey->resolver;
    struct settings settings = {.resolver = resolver};
    struct trail hooks;
    if (resolver_protect_links(resolver, common, 1, metadata) < 0 ||
        (own != common && resolver_protect_links(resolver, own, 1, metadata) < 0) ||
        resolver_follow(resolver, common, "hooks", &hooks) < 0 ||
        (S_ISDIR(hooks.end.type) &&
         resolver_protect_links(resolver, hooks.end.path, 2, metadata) < 0))
        return -1;
    if (read_settings(&settings, common, "config") < 0 ||
        read_settings(&settings, own, "config.worktree") < 0 ||
        protect_hooks(resolver, top, &settings.hooks) < 0 ||
        protect_hooks(resolver, top, &survey->shared_hooks) < 0)
        return -1;
    if (queue_modules(survey, own, "modules", 0) < 0 ||
        queue_submodules(survey, top, &settings) < 0)
        return -1;
    return queue_linked_worktrees(survey, common);
}

static int inspect_work_tree(struct survey *survey, const char *top)
{
    struct resolver *resolver = survey->resolver;
    struct trail own;
    if (resolver_follow(resolver, top, ".git", &own) < 0 ||
        resolver_limit(resolver, &own, (struct rule){.kind = RULE_PROTECT, .origin = metadata}) <
            0 ||
        (S_ISREG(own.end.type) && follow_pointer(resolver, top, ".git", "gitdir: ", &own) < 0))
        return -1;
    struct trail common = own;
    if ((S_ISDIR(own.end.type) &&
         follow_pointer(resolver, own.end.path, "commondir", "", &common) < 0) ||
        protect_git_folder(survey, &common) < 0 || protect_git_folder(survey, &own) < 0)
        return -1;
    if (!S_ISDIR(own.end.type) || !S_ISDIR(common.end.type))
        return 0;
    return inspect_git_folders(survey, top, own.end.path, common.end.path);
}

int protect_repositories(struct resolver *resolver, const string_list *roots)
{
    struct survey survey = {.resolver = resolver};
    if (read_shared_settings(&survey) < 0)
        return -1;
    VECTOR_EACH (root, roots) {
        char folder[PATH_MAX];
        if (queue_work_tree(&survey, *root) < 0)
            return -1;
        /* A repository further up can keep its hooks in this root. */
        path_copy(folder, *root);
        while (path_to_parent(folder))
            if (git_is_work_tree(folder) && queue_work_tree(&survey, folder) < 0)
                return -1;
    }
    for (size_t i = 0; i < survey.work_trees.count; i++)
        if (inspect_work_tree(&survey, survey.work_trees.items[i]) < 0)
            return -1;
    return 0;
}
