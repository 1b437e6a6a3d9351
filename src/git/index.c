#include "git/index.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

enum {
    HEADER_SIZE = 12,
    MODE_OFFSET = 24,
    HASH_OFFSET = 40,
    FLAG_EXTENDED = 0x4000,
    LONG_NAME = 0xfff,
    TYPE_SUBMODULE = 0160000,
    COMPRESSED_VERSION = 4,
};

struct reader {
    const char *next, *end;
    size_t hash_size;
    bool is_compressed;
    char *path;
    size_t path_length;
};

static uint32_t big_endian(const char *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | (unsigned char)bytes[i];
    return value;
}

/* Takes the number of bytes that this path does not share with the last, and cuts them off. */
static bool cut_path(struct reader *reader)
{
    for (size_t cut = 0; reader->next < reader->end; cut = (cut + 1) << 7) {
        unsigned char byte = (unsigned char)*reader->next++;
        cut += byte & 0x7f;
        if (!(byte & 0x80)) {
            reader->path_length = cut < reader->path_length ? reader->path_length - cut : 0;
            return true;
        }
    }
    return false;
}

static bool read_entry(struct reader *reader, uint32_t *mode)
{
    const char *start = reader->next;
    size_t fixed = HASH_OFFSET + reader->hash_size + 2;
    if ((size_t)(reader->end - start) < fixed + 2)
        return false;
    uint32_t flags = big_endian(start + fixed - 2, 2);
    *mode = big_endian(start + MODE_OFFSET, 4);
    reader->next += fixed + (flags & FLAG_EXTENDED ? 2 : 0);
    if (!reader->is_compressed)
        reader->path_length = 0;
    else if (!cut_path(reader))
        return false;
    size_t left = (size_t)(reader->end - reader->next);
    size_t added = (flags & LONG_NAME) == LONG_NAME ? strnlen(reader->next, left)
                                                    : (flags & LONG_NAME) - reader->path_length;
    if (added >= left)
        return false;
    *(char *)mempcpy(reader->path + reader->path_length, reader->next, added) = '\0';
    reader->path_length += added;
    size_t size = (size_t)(reader->next - start) + added;
    size = reader->is_compressed ? size + 1 : (size + 8) & ~(size_t)7;
    reader->next = size < (size_t)(reader->end - start) ? start + size : reader->end;
    return true;
}

bool git_index_has_entry(const char *index, size_t length, size_t hash_size, char *path,
                         git_entry_test *test, void *context)
{
    if (length < HEADER_SIZE || big_endian(index + 4, 4) > COMPRESSED_VERSION)
        return false;
    struct reader reader = {index + HEADER_SIZE, index + length, hash_size,
                            big_endian(index + 4, 4) == COMPRESSED_VERSION, .path = path};
    uint32_t mode = 0;
    for (uint32_t left = big_endian(index + 8, 4); left && read_entry(&reader, &mode); left--)
        if (test(path, (mode & S_IFMT) == TYPE_SUBMODULE, context))
            return true;
    return false;
}
