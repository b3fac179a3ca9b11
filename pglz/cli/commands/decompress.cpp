// pglz decompress
#include "commands/open_value.hpp"
#include "formats/jsonb_text.hpp"
#include "io/output.hpp"

namespace pglz::cli {
namespace {

/// What the bytes that were written before `fault` are worth.
std::string salvage_note(const BadValue& fault, std::size_t written, std::size_t raw_size,
                         bool salvage) {
  const auto* damage = dynamic_cast<const Damage*>(&fault);
  const bool is_placed = damage == nullptr || damage->valid_size;
  const std::string bytes = count_of(written, "byte");
  if (!salvage) {
    if (written == 0) return {};
    return "; --salvage keeps the " + bytes +
           (is_placed ? " before that" : " that decode, right or wrong");
  }
  if (!is_placed) return "; any of the " + bytes + " salvaged may be wrong";
  if (raw_size == unknown_size) return "; salvaged " + bytes;
  return "; salvaged " + std::to_string(written) + " of " + count_of(raw_size, "byte");
}

}  // namespace

bool run_decompress(const Options& options) {
  const File file(options.input);
  Output output(options, Output::Content::maybe_text, {&file});
  Progress progress(options);
  if (output.is_terminal()) progress.end();
  progress.begin("decompressing", file.size());

  // A read that runs into the end of a pipe gives none of its bytes.
  ValueInput input(file, options, progress,
                   options.salvage ? ValueInput::Access::random : ValueInput::Access::forward);
  OpenValue value(input, options);
  if (options.jsonb) {
    Buffer stored;
    value.stream(0, [&](std::string_view piece) {
      stored.append(piece);
      return true;
    });
    const std::string fault =
        print_jsonb(stored, input.byte_order(), std::bind_front(&Output::write, &output));
    if (!fault.empty()) throw BadValue(fault);
    output.finish();
    return true;
  }

  std::size_t written = 0;
  try {
    value.stream(0, [&](std::string_view piece) {
      output.write(piece);
      written += piece.size();
      return true;
    });
  } catch (const BadValue& fault) {
    if (options.salvage) output.finish();
    throw BadValue(fault.what() +
                   salvage_note(fault, written, input.header().raw_size, options.salvage));
  }
  output.finish();
  return true;
}

}  // namespace pglz::cli
