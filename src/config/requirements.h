/* The administrator's requirements.toml, which is no layer: it binds what the layers come to.
 * Its limits on the boundary itself apply where that is built, in selection.c and entries.c. */
#pragma once

#include "config/keys.h"
#include "config/settings.h"

int requirements_read(struct settings *settings, struct error *error);

/* The part of that which follows reading: checks a layer that has a tree, and puts it in force. */
int requirements_adopt(struct settings *settings, const struct layer *layer, struct error *error);

/* Puts its providers in the place of any with their names. It comes before the merged layers are
 * checked, since they may choose one of these. */
int requirements_supply_providers(struct settings *settings, struct error *error);

/* Replaces each merged value that the requirements forbid, with a notice. */
int requirements_apply(struct settings *settings, struct error *error);

/* The requirement that forbids this mode on this host, or NULL. */
const struct value *requirements_forbid_mode(const struct settings *settings,
                                             enum sandbox_mode mode);

/* Makes `value`, which stands in the requirements, the effective one at the key with these parts.
 */
int requirements_impose(struct settings *settings, const char *const *parts, struct value value,
                        struct error *error);

/* A string that has the position of `cause`. */
struct value requirements_string(const struct value *cause, const char *string);
