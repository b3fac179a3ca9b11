// What export needs from the tuples of a TOAST table, and from those of the table that owns it.
#include "failure.hpp"
#include "export/joined_value.hpp"
#include "export/relation.hpp"

namespace pglz::cli {
namespace {

// A key is there to find the row by, so the start of a long one will do.
constexpr std::size_t max_key_size = 256;

/// With the escapes of COPY's text format, so that it stays in its cell of the report.
std::string print_key(const heap::Field& field, const heap::Type& type,
                      const heap::Format& format) {
  if (field.presence == heap::Presence::null) return "\\N";
  char text[max_key_size];
  const Result printed = field.presence == heap::Presence::present
                             ? heap::print_field(field, type, format, text)
                             : Result{Status::unsupported};
  if (!printed && printed.status != Status::output_too_small) return "?";
  std::string key;
  for (const unsigned char c : std::string_view(text, std::min(printed.size, max_key_size))) {
    char escaped[sizeof "\\x00"] = {static_cast<char>(c), c == '\\' ? '\\' : '\0'};
    if (c < ' ' || c == 0x7f) std::snprintf(escaped, sizeof escaped, "\\x%02x", c);
    key += escaped;
  }
  return printed ? key : key + "...";
}

}  // namespace

void read_chunks(Relation& toast, const Options& options, RowSink& sink, Progress& progress) {
  toast.scan(options, sink, progress, [&](const heap::Tuple& tuple, std::uint32_t, std::size_t) {
    heap::Chunk chunk;
    if (!heap::read_chunk(tuple, toast.format, chunk)) {
      return toast.report("a tuple is no chunk; if this is not a TOAST table, give it as --table");
    }
    sink.add({.id = chunk.value_id,
              .number = static_cast<std::uint32_t>(chunk.number),
              .state = Row::State::on_page,
              .life = tuple.state,
              .size = static_cast<std::uint32_t>(chunk.data.size()),
              .location = toast.locate(chunk.data)});
  });
}

void read_owners(Relation& table, const Options& options, RowSink& sink, Progress& progress) {
  const std::vector<heap::Type>& types = options.column_types;
  std::vector<heap::Field> fields(types.size());
  std::size_t most_columns = 0;
  table.scan(
      options, sink, progress, [&](const heap::Tuple& tuple, std::uint32_t page, std::size_t item) {
        if (const Result read = heap::read_fields(tuple, types, table.format, fields); !read) {
          return table.report("a row is damaged, or --columns is wrong at or before column " +
                              std::to_string(read.size + 1));
        }
        most_columns = std::max(most_columns, tuple.column_count);
        std::optional<std::string> key;
        for (std::size_t column = 0; column < types.size(); ++column) {
          const ConstBytes datum = fields[column].bytes;
          if (types[column].size != 0 || fields[column].presence != heap::Presence::present)
            continue;
          toast::Header header;
          if (!toast::inspect(datum, header, {.byte_order = table.format.byte_order})) {
            table.report("a value in column " + std::to_string(column + 1) +
                         " has an invalid header");
          }
          if (header.form != toast::Form::compressed && header.form != toast::Form::external)
            continue;
          if (!key) {
            key.emplace();
            for (const std::size_t& part : options.key_columns) {
              if (&part != options.key_columns.data()) *key += ',';
              *key += print_key(fields[part - 1], types[part - 1], table.format);
            }
          }
          const std::string owner = std::string(as_text(datum)) + "(" + std::to_string(page) + "," +
                                    std::to_string(item) + ")\t" + std::to_string(column + 1) +
                                    '\t' + *key;
          sink.add({.id = header.form == toast::Form::external ? header.value_id
                                                               : inline_id(page, item, column + 1),
                    .number = Row::owner_number,
                    .state = types[column].kind == heap::Kind::jsonb ? Row::State::jsonb_owner
                                                                     : Row::State::owner,
                    .data = owner,
                    .life = tuple.state,
                    .size = static_cast<std::uint32_t>(datum.size())});
        }
      });
  if (most_columns > types.size()) {
    tell("the table has " + count_of(most_columns, "column") + " and --columns names " +
         std::to_string(types.size()) +
         ", so values that lie in the rows of the others are left out");
  }
}

}  // namespace pglz::cli
