/* Names that Codex 0.162 and 0.177 know and stile has no use for, as lists of words. Strict mode
 * accepts them, so that one file serves both programs. */
#pragma once

extern const char foreign_keys[];
extern const char foreign_keys_outside_projects[]; /* they redirect requests or credentials */
extern const char foreign_features[];
extern const char foreign_requirements[];
