// The only C++ in stile: toml++ parses, and its tree is copied into the arena.
extern "C" {
#include "config/toml.h"
}

#define TOML_HEADER_ONLY 1
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#define TOML_ENABLE_UNRELEASED_FEATURES 1 // TOML 1.1
#define TOML_FLOAT_CHARCONV 1             // the alternative, a stream, sets up locales
// Malformed input breaks some of the parser's assumptions just before it is reported as an error,
// so they may neither abort nor guide the optimiser.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

namespace
{

class converter
{
  public:
    converter(struct arena *arena, const struct source *source, struct error *error)
        : arena_(arena), source_(source), error_(error)
    {
    }

    bool convert(const toml::node &node, value &result, unsigned depth) const
    {
        result.source = source_;
        if (result.line == 0)
            place(result, node.source());
        if (depth > TOML_DEPTH_LIMIT) {
            value_error(error_, &result, "nested more than %d levels deep; flatten it",
                        TOML_DEPTH_LIMIT);
            return false;
        }
        switch (node.type()) {
        case toml::node_type::table:
            result.type = VALUE_TABLE;
            return convert_table(*node.as_table(), result, depth);
        case toml::node_type::array:
            result.type = VALUE_ARRAY;
            return convert_array(*node.as_array(), result, depth);
        case toml::node_type::string:
            result.type = VALUE_STRING;
            return copy(node.as_string()->get(), result, result.string);
        case toml::node_type::integer:
            result.type = VALUE_INTEGER;
            result.integer = node.as_integer()->get();
            return true;
        case toml::node_type::floating_point:
            result.type = VALUE_FLOAT;
            result.real = node.as_floating_point()->get();
            return true;
        case toml::node_type::boolean:
            result.type = VALUE_BOOLEAN;
            result.boolean = node.as_boolean()->get();
            return true;
        default:
            result.type = VALUE_TIME;
            return true;
        }
    }

  private:
    void place(value &result, const toml::source_region &region) const
    {
        if (source_->kind != SOURCE_OVERRIDE) {
            result.line = region.begin.line;
            result.column = region.begin.column;
        }
    }

    bool allocated(const void *memory) const
    {
        if (memory == nullptr)
            error_no_memory(error_);
        return memory != nullptr;
    }

    bool copy(std::string_view text, const value &owner, const char *&result) const
    {
        // C would see only the start of it, and so another path or name than the one written.
        if (text.find('\0') != std::string_view::npos) {
            value_error(error_, &owner, "holds a NUL character; remove it");
            return false;
        }
        result = arena_strndup(arena_, text.data(), text.size());
        return allocated(result);
    }

    bool reserve(value &container, size_t count) const
    {
        container.items = static_cast<value *>(arena_alloc(arena_, count * sizeof(value)));
        return allocated(container.items);
    }

    value &append(value &container) const
    {
        value &item = container.items[container.count++];
        item.parent = &container;
        item.source = source_;
        return item;
    }

    bool convert_table(const toml::table &table, value &result, unsigned depth) const
    {
        if (!reserve(result, table.size()))
            return false;
        for (const auto &[key, node] : table) {
            value &item = append(result);
            place(item, key.source());
            if (!copy(key.str(), item, item.key) || !convert(node, item, depth + 1))
                return false;
        }
        return true;
    }

    bool convert_array(const toml::array &array, value &result, unsigned depth) const
    {
        if (!reserve(result, array.size()))
            return false;
        for (const toml::node &node : array)
            if (!convert(node, append(result), depth + 1))
                return false;
        return true;
    }

    struct arena *arena_;
    const struct source *source_;
    struct error *error_;
};

} // namespace

value *toml_parse(struct arena *arena, const struct source *source, const char *text, size_t length,
                  struct error *error)
{
    if (toml_check_limits(source->name, text, length, error) < 0)
        return nullptr;
    const toml::parse_result parsed = toml::parse(std::string_view(text, length));
    if (!parsed) {
        const toml::source_position &position = parsed.error().source().begin;
        std::string_view cause = parsed.error().description();
        error_set(error, "%s:%u:%u: not valid TOML: %.*s", source->name, position.line,
                  position.column, static_cast<int>(cause.size()), cause.data());
        return nullptr;
    }
    auto *root = static_cast<value *>(arena_alloc(arena, sizeof(value)));
    if (root == nullptr) {
        error_no_memory(error);
        return nullptr;
    }
    return converter(arena, source, error).convert(parsed.table(), *root, 0) ? root : nullptr;
}
