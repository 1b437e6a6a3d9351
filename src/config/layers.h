/* Reads the layers of a run, each checked on its own, and merges them. */
#pragma once

#include "config/keys.h"
#include "config/settings.h"

/* The files of a layer's folder. They have one precedence; within it, the second wins. */
#define LAYER_FILES "config.toml stile.toml"

/* Adds an empty layer above all others of its kind. NULL on failure. */
struct layer *layers_add(struct settings *settings, struct source source, struct error *error);

/* The same for the file folder/name, which is not read yet. */
struct layer *layers_add_file(struct settings *settings, enum source_kind kind, const char *folder,
                              const char *name, struct error *error);

/* Reads a configuration file. A missing one is no error, and leaves `*text` NULL. */
int layers_read_text(struct arena *arena, const char *path, const char **text, size_t *length,
                     struct error *error);

#define RULES_FOLDER "rules"

/* Adds the paths of the `.rules` files beside the layer in `folder`, in the order of their names.
 */
int layers_list_rules(struct arena *arena, const char *folder, string_list *files,
                      struct error *error);

/* Reads and checks the layer's file, if there is one. */
int layers_read(struct settings *settings, struct layer *layer, const struct key *file,
                struct error *error);

/* Gives the layer a tree, which it checks. */
int layers_fill(struct settings *settings, struct layer *layer, struct value *tree,
                const struct key *file, struct error *error);

/* Adds the files of the system, the user and the chosen profile. */
int layers_read_outside_project(struct settings *settings, struct error *error);

/* The value at this NULL-terminated list of keys in the highest layer that has it, or NULL. It
 * passes over the project, which has no say in what is trusted. */
const struct value *layers_find(const struct settings *settings, const char *const *parts);

/* Sets settings->root. */
int layers_merge(struct settings *settings, struct error *error);
