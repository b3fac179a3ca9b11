// What export needs from the tuples of a TOAST table, and from those of the table that owns it.
#include "export/joined_value.hpp"
#include "export/table_files.hpp"
#include "failure.hpp"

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

void read_chunks(TableFiles& toast, RowSink& sink, Progress& progress) {
  toast.scan(sink, progress, [&](const recover::Found& found) {
    heap::Chunk chunk;
    if (!heap::read_chunk(found.tuple, toast.relation.format(), chunk)) {
      return toast.report("a tuple is no chunk; if this is not a TOAST table, give it as --table");
    }
    sink.add({.id = chunk.value_id,
              .number = static_cast<std::uint32_t>(chunk.number),
              .state = Row::State::on_page,
              .life = found.tuple.state,
              .size = static_cast<std::uint32_t>(chunk.data.size()),
              .location = found.location + (chunk.data.data() - found.tuple.bytes.data()),
              .writer = found.tuple.xmin});
  });
}

std::optional<std::uint64_t> read_owners(TableFiles& table, const Options& options, RowSink& sink,
                                         Progress& progress) {
  const heap::Format& format = table.relation.format();
  const std::vector<heap::Type>& types = options.column_types;
  std::vector<heap::Field> fields(types.size());
  std::size_t most_columns = 0;
  std::size_t most_pointers = 1;
  table.scan(sink, progress, [&](const recover::Found& found) {
    if (const Result read = heap::read_fields(found.tuple, types, format, fields); !read) {
      return table.report("a row is damaged, or --columns is wrong at or before column " +
                          std::to_string(read.size + 1));
    }
    most_columns = std::max(most_columns, found.tuple.column_count);
    std::size_t pointers = 0;
    for (std::size_t column = 0; column < types.size(); ++column) {
      const ConstBytes datum = fields[column].bytes;
      if (types[column].size != 0 || fields[column].presence != heap::Presence::present) continue;
      toast::Header header;
      if (!toast::inspect(datum, header, {.byte_order = format.byte_order})) {
        table.report("column " + std::to_string(column + 1) + ": " +
                     (toast::is_newer_pointer(datum, format.byte_order)
                          ? newer_pointer
                          : "a value has an invalid header"));
      }
      const bool is_pointer = header.form == toast::Form::external;
      if (!is_pointer && header.form != toast::Form::compressed) continue;
      if (is_pointer) most_pointers = std::max(most_pointers, ++pointers);

      std::string owner = std::string(as_text(datum)) + "(" + std::to_string(found.block) + "," +
                          std::to_string(found.item) + ")\t" + std::to_string(column + 1);
      for (const std::size_t& part : options.key_columns) {
        owner += &part == options.key_columns.data() ? '\t' : ',';
        owner += print_key(fields[part - 1], types[part - 1], format);
      }
      sink.add({.id = is_pointer ? header.value_id : inline_id(found.block, found.item, column + 1),
                .number = Row::owner_number,
                .state = types[column].kind == heap::Kind::jsonb ? Row::State::jsonb_owner
                                                                 : Row::State::owner,
                .data = owner,
                .life = found.tuple.state,
                .size = static_cast<std::uint32_t>(datum.size())});
    }
  });
  if (most_columns <= types.size()) return table.relation.emptied_items() * most_pointers;
  tell("the table has " + count_of(most_columns, "column") + " and --columns names " +
       std::to_string(types.size()) +
       ", so values that lie in the rows of the others are left out");
  return {};
}

}  // namespace pglz::cli
