// Loses chunks of a stream. If it was sound, all that salvage calls known must be right. If it was
// not, and nothing is lost, nothing may be called known.
#include "support/salvage.hpp"

#include "fuzz/stream_recipe.hpp"
#include "fuzz/targets.hpp"
#include "pglz/decode.hpp"
#include "pglz/recover.hpp"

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

/// Takes any bytes for chunks, and repeats some under other numbers.
void check_loose_chunks(ConstBytes bytes, std::size_t chunk_size,
                        std::span<const std::size_t> numbers) {
  recover::ChunkSet set;
  set.reset(chunk_size);
  const std::size_t count = (bytes.size() + chunk_size - 1) / chunk_size;
  const auto chunk = [&](std::size_t number) {
    const ConstBytes rest = bytes.subspan(number * chunk_size);
    return rest.first(std::min(rest.size(), chunk_size));
  };
  for (std::size_t number = count; number-- != 0;) ENSURE(set.add(number, chunk(number)));
  for (const std::size_t number : numbers) {
    if (count != 0) ENSURE(set.add(number / 2, chunk(number % count)));
  }
  toast::Reader reader;
  recover::Judgement judgement;
  if (!set.open_without_pointer(reader, {.max_size = max_salvaged_size}, judgement, false)) return;
  if (judgement.guess == recover::Guess::doubtful) ENSURE(!judgement.whole && !reader.validate());
  if (judgement.guess == recover::Guess::plain && judgement.whole) ENSURE(reader.validate());
  ENSURE(test::Salvaged(reader).is_consistent(reader.header().raw_size));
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

  check_loose_chunks(rest, chunk_size, std::span(holes, hole_count));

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
