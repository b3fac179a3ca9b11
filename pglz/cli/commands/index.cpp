// pglz index
#include "commands/open_value.hpp"
#include "io/output.hpp"

namespace pglz::cli {

bool run_index(const Options& options) {
  const File file(options.input);
  Output output(options, Output::Content::binary, {&file});
  Progress progress(options);
  progress.begin("checking", file.size());

  ValueInput input(file, options, progress, ValueInput::Access::random);
  OpenValue value(input, options);
  const Source stream = value.pglz_stream();
  const std::size_t raw_size = value.stream(0, [](std::string_view) { return true; });

  progress.begin("indexing", stream.size());
  // The index counts the bytes by which a last match may overshoot.
  constexpr std::size_t longest_match = 273;
  Buffer index(index_bound(raw_size + longest_match, options.spacing));
  const Result built = build_index(stream, index, options.spacing);
  output.write(index.view().substr(0, value.check(built, input.header().header_size)));
  output.finish();
  return true;
}

}  // namespace pglz::cli
