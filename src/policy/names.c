#include "policy/names.h"

#include "base/path.h"
#include "policy/policy.h"

#include <ctype.h>
#include <string.h>

const char *const protected_names[] = {".git", ".codex", ".agents", ".aws", NULL};

/* UTF-8 sequences that case-folding file systems read as an ASCII letter, or skip. */
static const struct {
    const char *lead;
    unsigned char first, last; /* the range of the final byte */
    char letter;
} foldings[] = {
    {"\xC5", 0xBF, 0xBF, 's'},     /* long s */
    {"\xE2\x84", 0xAA, 0xAA, 'k'}, /* Kelvin sign */
    {"\xC2", 0xAD, 0xAD, 0},       /* soft hyphen */
    {"\xCD", 0x8F, 0x8F, 0},       /* grapheme joiner */
    {"\xE2\x80", 0x8B, 0x8F, 0},   /* zero-width characters */
    {"\xE2\x80", 0xAA, 0xAE, 0},   /* direction marks */
    {"\xE2\x81", 0xA0, 0xAF, 0},   /* invisible operators */
    {"\xEF\xB8", 0x80, 0x8F, 0},   /* variation selectors */
    {"\xEF\xBB", 0xBF, 0xBF, 0},   /* byte-order mark */
};

/* Takes one character off `*name`; 0 if it is one that is skipped. */
static int take_folded(const char **name)
{
    unsigned char byte = (unsigned char)**name;
    if (byte >= 0x80) {
        ARRAY_EACH (folding, foldings) {
            size_t length = strlen(folding->lead);
            if (strncmp(*name, folding->lead, length) != 0)
                continue;
            unsigned char last = (unsigned char)(*name)[length];
            if (last >= folding->first && last <= folding->last) {
                *name += length + 1;
                return folding->letter;
            }
        }
    }
    (*name)++;
    return tolower(byte);
}

/* 0 at the end. FAT and SMB drop trailing dots and spaces. */
static int next_folded(const char **name)
{
    int folded = 0;
    while (!folded && (*name)[strspn(*name, ". ")] != '\0')
        folded = take_folded(name);
    return folded;
}

bool names_alike(const char *left, const char *right)
{
    for (;;) {
        int folded = next_folded(&left);
        if (folded != next_folded(&right))
            return false;
        if (!folded)
            return true;
    }
}

bool path_is_kernel_interface(const char *path)
{
    return path_within(path, "/proc") || path_within(path, "/sys") ||
           (path_within(path, "/dev") && !path_within(path, POLICY_SCRATCH));
}

bool path_has_protected_name(const char *path)
{
    for (char name[NAME_MAX + 1]; path_next(&path, name);)
        for (const char *const *protected_name = protected_names; *protected_name; protected_name++)
            if (names_alike(name, *protected_name))
                return true;
    return false;
}
