// Slices of any stream by every way of reading, and seek indexes that someone has forged.
#include "pglz/slice.hpp"

#include <cstring>
#include <vector>

#include "fuzz/stream_recipe.hpp"
#include "fuzz/targets.hpp"
#include "pglz/decode.hpp"
#include "support/forgery.hpp"
#include "support/ranges.hpp"

namespace pglz::fuzz {
namespace {

using test::Buffer;

constexpr std::size_t max_sliced_size = std::size_t{1} << 21;

/// A number of calls after which a callback goes wrong, if it ever does.
std::size_t draw_patience(Choices& choices) {
  constexpr std::size_t never_below = 224;
  const std::size_t number = choices.byte();
  return number < never_below ? SIZE_MAX : number - never_below;
}

struct Outcome {
  Result result;
  Buffer bytes;
  /// A callback failed or cancelled.
  bool interrupted = false;

  friend bool operator==(const Outcome&, const Outcome&) = default;
};

/// What to read, and how.
struct Request {
  enum Function { slice, suffix, range, function_count };

  explicit Request(Choices& choices)
      : function(choices.below(function_count)),
        begin{choices.size(21), choices.flag()},
        end{choices.size(21), !choices.flag()},
        length(choices.size(16)),
        fetches(choices.flag()),
        fetches_left(draw_patience(choices)),
        polls_left(draw_patience(choices)),
        scratch_size(choices.size(17)) {
    if (function == slice) begin.counted_from_end = false;
    if (function == suffix) begin = from_end(length);
    if (function != range) end = from_end(0);
  }

  [[nodiscard]] Buffer cut_from(const Buffer& value) const {
    const ConstBytes part = test::cut_range(value, begin, end, length);
    return {part.begin(), part.end()};
  }

  /// Reads twice, and checks that what the buffers held makes no difference.
  [[nodiscard]] Outcome read(ConstBytes stream, const ReadOptions& options) const {
    Outcome outcome = read_once(stream, options, fills[0]);
    ENSURE(outcome == read_once(stream, options, fills[1]));
    return outcome;
  }

  [[nodiscard]] Outcome read_once(ConstBytes stream, ReadOptions options, std::uint8_t fill) const {
    struct Context {
      ConstBytes stream;
      std::size_t fetches_left;
      std::size_t polls_left;
      bool interrupted = false;

      bool gives_up(std::size_t& left) {
        if (left == 0) {
          interrupted = true;
          return true;
        }
        --left;
        return false;
      }
    } context{stream, fetches_left, polls_left};

    const auto fetch = [](void* pointer, std::size_t offset, void* buffer, std::size_t size) {
      auto& self = *static_cast<Context*>(pointer);
      ENSURE(size != 0 && offset < self.stream.size() && size <= self.stream.size() - offset);
      if (self.gives_up(self.fetches_left)) return false;
      std::memcpy(buffer, &self.stream[offset], size);
      return true;
    };
    const auto poll = [](void* pointer) {
      auto& self = *static_cast<Context*>(pointer);
      return self.gives_up(self.polls_left);
    };
    const Source source = fetches ? Source(stream.size(), fetch, &context) : Source(stream);
    if (polls_left != SIZE_MAX) options.cancel = {poll, &context};
    Buffer scratch(scratch_size, fill);
    options.scratch = scratch;

    Buffer output(length, fill);
    const Result result =
        function == slice    ? decompress_slice(source, begin.distance, output, options)
        : function == suffix ? decompress_suffix(source, output, options)
                             : decompress_range(source, begin, end, output, options);
    ENSURE(result ? result.size <= length : result.size == 0);
    ENSURE(result.position <= stream.size());
    output.resize(result.size);
    return {result, output, context.interrupted};
  }

  std::size_t function;
  Place begin;
  Place end;
  std::size_t length;
  bool fetches;
  std::size_t fetches_left;
  std::size_t polls_left;
  std::size_t scratch_size;
};

void check_exact(const Outcome& outcome, const Buffer& expected) {
  const Status status = outcome.result.status;
  if (outcome.interrupted && (status == Status::cancelled || status == Status::source_failed))
    return;
  ENSURE(outcome.result);
  ENSURE(outcome.bytes == expected);
}

/// Overwrites a byte, counted from the start of the index or from its end.
struct Patch {
  explicit Patch(Choices& choices)
      : place{choices.size(16), choices.flag()}, byte(choices.byte()) {}

  Place place;
  std::uint8_t byte;
};

void forge(Buffer& index, const std::vector<Patch>& patches, std::size_t dropped) {
  index.resize(index.size() - std::min(index.size(), dropped));
  index.shrink_to_fit();
  if (index.size() <= test::index_checksum_size) return;
  const std::size_t covered = index.size() - test::index_checksum_size;
  for (const Patch& patch : patches) {
    const std::size_t distance = patch.place.distance % covered;
    index[patch.place.counted_from_end ? covered - 1 - distance : distance] = patch.byte;
  }
  test::forge_checksum(index);
}

}  // namespace

void fuzz_slice(Choices choices) {
  const StreamRecipe recipe(choices, 16);
  const Request request(choices);
  enum { unknown, right, arbitrary, size_kinds };
  const std::size_t size_kind = choices.below(size_kinds);
  const std::size_t arbitrary_size = choices.size(21);
  choices.select_any_kernel();
  const Buffer stream = recipe.around(choices.rest());
  const Result verdict = validate(stream);
  if (verdict.size > max_sliced_size) return;

  const std::size_t raw_sizes[] = {unknown_size, verdict.size, arbitrary_size};
  const Outcome outcome = request.read(stream, {.raw_size = raw_sizes[size_kind]});
  const Buffer expected = request.cut_from(valid_prefix(stream));
  if (verdict && size_kind != arbitrary) return check_exact(outcome, expected);

  // A read from the start reports all damage before the slice's end.
  if (request.function == Request::slice && size_kind == unknown && outcome.result) {
    ENSURE(outcome.bytes == expected && expected.size() == request.length);
  }
}

void fuzz_index(Choices choices) {
  const StreamRecipe recipe(choices, 11);
  Request request(choices);
  const std::size_t spacing = min_index_spacing + choices.size(16);
  std::vector<Patch> patches;
  for (std::size_t left = choices.below(8); left != 0; --left) patches.emplace_back(choices);
  const std::size_t dropped = choices.size(8);
  const std::size_t room_short_by = choices.size(16);
  choices.select_any_kernel();
  const Buffer stream = recipe.around(choices.rest());
  const Result verdict = validate(stream);
  if (verdict.size > max_sliced_size) return;
  request.begin.distance %= verdict.size + 2;
  if (request.function == Request::suffix) request.begin.distance = request.length;

  SeekIndex index;
  ENSURE(index.load(choices.rest(), stream) || index.raw_size() == 0);

  Buffer saved(index_bound(verdict.size, spacing), fills[1]);
  const Result built = build_index(stream, saved, spacing);
  ENSURE(built.status == verdict.status && built.position == verdict.position);
  if (!built) return;
  saved.resize(built.size);
  Buffer again(built.size - std::min(built.size, room_short_by), fills[0]);
  const Result rebuilt = build_index(stream, again, spacing);
  ENSURE(rebuilt ? again == saved : rebuilt.status == Status::output_too_small);

  Buffer forged = saved;
  forge(forged, patches, dropped);
  const bool genuine = forged == saved;
  if (!index.load(forged, stream)) return ENSURE(!genuine && index.raw_size() == 0);
  ENSURE(index.verify(stream) || !genuine);
  const Outcome outcome = request.read(stream, {.index = &index});
  if (genuine) check_exact(outcome, request.cut_from(valid_prefix(stream)));
}

}  // namespace pglz::fuzz
