// pglz decompress
#include "commands.hpp"
#include "io/output.hpp"
#include "io/progress.hpp"
#include "payload.hpp"

namespace pglz::cli {

bool run_decompress(const Options& options) {
  const File input = File::open_input(options.input);
  Output output(options, Output::Content::maybe_text, {&input});
  Progress progress(options);
  if (output.is_terminal()) progress.end();
  progress.begin("decompressing", input.size());

  StoredValue value(input, options, progress);
  value.require_readable();
  if (!options.salvage) value.check_size();

  std::uint64_t written = 0;
  try {
    decode_value(value, [&](std::string_view piece) {
      output.write(piece);
      written += piece.size();
      return true;
    });
  } catch (const BadValue& damage) {
    std::string message = damage.what();
    if (options.salvage) {
      output.finish();
      const std::size_t raw_size = value.header().raw_size;
      message += "; salvaged " + (raw_size == unknown_size ? count_of(written, "byte")
                                                           : std::to_string(written) + " of " +
                                                                 count_of(raw_size, "byte"));
    } else if (written != 0) {
      message += "; --salvage keeps the " + count_of(written, "byte") + " before that";
    }
    throw BadValue(message, damage.position);
  }
  output.finish();
  return true;
}

}  // namespace pglz::cli
