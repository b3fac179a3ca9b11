// Loses chunks of a stream. If it was sound, all that salvage calls known must be right. If it was
// not, and nothing is lost, nothing may be called known.
#include "support/salvage.hpp"

#include "fuzz/stream_recipe.hpp"
#include "fuzz/targets.hpp"
#include "pglz/decode.hpp"

namespace pglz::fuzz {
namespace {

constexpr std::size_t max_salvaged_size = std::size_t{1} << 17U;

/// `truth` is what the stream gives with nothing lost, if it is sound.
void check(toast::Reader& reader, const test::LossyValue& value, const test::Buffer* truth) {
  const test::Salvaged salvaged(reader);
  ENSURE(salvaged.is_consistent(value.raw_size));
  if (truth == nullptr) return;
  ENSURE(salvaged.agrees_with(*truth));
  ENSURE(salvaged.report.damage);
  if (value.lost.empty()) ENSURE(salvaged.report.known_size == value.raw_size);
  if (salvaged.report.unplaced_size < 4096) ENSURE(salvaged.unplaced_occur_in(*truth));
}

}  // namespace

void fuzz_salvage(Choices choices) {
  const bool lz4 = choices.below(4) == 3;
  const std::size_t chunk_size = 5 + choices.size(11);
  const std::size_t spare_raw_size = choices.flag() ? choices.size(16) : 0;
  const std::size_t holes[] = {choices.size(10), choices.size(10), choices.size(10)};
  const std::size_t hole_count = choices.below(std::size(holes) + 1);
  const StreamRecipe recipe(choices, 8);
  const ConstBytes rest = choices.rest();
  const test::Buffer stream = lz4 ? test::Buffer(rest.begin(), rest.end()) : recipe.around(rest);

  const std::size_t raw_size = (lz4 ? 0 : validate(stream).size) ^ spare_raw_size;
  if (raw_size > max_salvaged_size) return;
  test::LossyValue value(stream, raw_size, lz4 ? toast::Method::lz4 : toast::Method::pglz);
  value.chunk_size = chunk_size;
  toast::Reader reader;
  if (!value.open(reader) || reader.header().method == toast::Method::none) return;
  test::Buffer truth(raw_size);
  const bool sound = reader.validate() && reader.read_all(truth);
  if (!sound && !lz4) ENSURE(test::Salvaged(reader).report.known_size == 0);

  for (const std::size_t hole : std::span(holes, hole_count)) {
    value.lost.insert(hole % value.chunk_count());
  }
  ENSURE(value.open(reader));
  check(reader, value, sound ? &truth : nullptr);
  if (reader.open_stored(value.joined(), {.chunks = {.chunk_size = chunk_size}})) {
    check(reader, value, sound ? &truth : nullptr);
  }
}

}  // namespace pglz::fuzz
