#include "jsonb/print.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "jsonb/printer.hpp"
#include "text/routines.hpp"

namespace pglz::jsonb {
namespace {

/// The twin of text::Vectors for any CPU, in the bytes of an integer.
struct WordLanes {
  static constexpr std::size_t width = sizeof(std::uint64_t);

  static std::size_t copy_json(const std::uint8_t* from, std::uint8_t* to) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    const auto bytes = format::load<std::uint64_t>(from);
    format::store(to, bytes);
    // A subtraction sets the high bit of the first byte that is too small.
    const std::uint64_t borrows =
        (bytes - ' ' * ones) | ((bytes ^ '"' * ones) - ones) | ((bytes ^ '\\' * ones) - ones);
    return static_cast<unsigned>(std::countr_zero(borrows & ~bytes & ones << 7U)) / 8;
  }
};

bool drain_to_sink(libpglz_text_buffer* buffer, std::size_t /*needed*/) {
  const auto& sink = *static_cast<const TextSink*>(buffer->context);
  const ConstBytes text(buffer->data, buffer->size);
  buffer->size = 0;
  return sink.write == nullptr || text.empty() || sink.write(sink.context, text);
}

}  // namespace

std::uint8_t* PrintOutput::fail(Status status, std::size_t position) {
  failure_ = {status, 0, position};
  return nullptr;
}

void PrintOutput::settle(const std::uint8_t* out) {
  buffer_.size = static_cast<std::size_t>(reinterpret_cast<const char*>(out) - buffer_.data);
}

std::uint8_t* PrintOutput::reserve(std::size_t needed) {
  const auto has_room = [&] {
    return buffer_.size <= buffer_.capacity && buffer_.capacity - buffer_.size >= needed;
  };
  if (!has_room()) {
    printed_ += buffer_.size - start_;
    const bool stops = buffer_.make_room != nullptr && !buffer_.make_room(&buffer_, needed);
    if (stops || !has_room()) return fail(stops ? Status::cancelled : Status::output_too_small);
    start_ = buffer_.size;
  }
  auto* const data = reinterpret_cast<std::uint8_t*>(buffer_.data);
  limit = data + buffer_.capacity - margin;
  return data + buffer_.size;
}

std::uint8_t* PrintOutput::make_room(std::uint8_t* out, std::size_t size) {
  settle(out);
  return reserve(size + margin);
}

std::uint8_t* PrintOutput::put_escaped(std::uint8_t* out, ConstBytes value, std::size_t from,
                                       std::size_t end) {
  constexpr std::size_t piece_size = 512;
  static_assert(text::padding <= margin);
  // So a buffer of the size that it may ask for is drained only when it is about half full.
  static_assert(text::longest_json_escape * piece_size + margin <= LIBPGLZ_TEXT_MAX_NEEDED / 2);
  if (from > end || end > value.size()) return fail(Status::damaged_jsonb, from);
  do {
    const ConstBytes piece = value.subspan(from, std::min(end - from, piece_size));
    if (const void* const zero = std::memchr(piece.data(), 0, piece.size())) {
      return fail(Status::damaged_jsonb, static_cast<const std::uint8_t*>(zero) - value.data());
    }
    out = make_room(out, text::longest_json_escape * piece.size());
    if (out == nullptr) return nullptr;
    out = text::active_routines().escape_json(piece, out);
    from += piece.size();
  } while (from < end);
  return out;
}

Result PrintOutput::finish(std::uint8_t* out) {
  settle(out);
  // Only a 32-bit size can be too small.
  const std::uint64_t size = std::min<std::uint64_t>(printed_ + (buffer_.size - start_), SIZE_MAX);
  return {Status::ok, static_cast<std::size_t>(size)};
}

Result print_into(ConstBytes value, toast::ByteOrder order, libpglz_text_buffer& buffer) {
  using toast::ByteOrder;
  if (value.size() > toast::max_value_size) return {Status::too_large};
  if (value.size() < word_size) return damage_at(value.size());
  PrintOutput output(buffer);
  if (order == ByteOrder::big) return Printer<WordLanes, ByteOrder::big>::print(value, output);
  [[maybe_unused]] const simd::Comparer comparer = simd::active_kernel().comparer;
#if defined(PGLZ_X86_KERNELS)
  if (comparer == simd::Comparer::avx2) return print_avx2(value, output);
  if (comparer == simd::Comparer::baseline) return print_ssse3(value, output);
#elif defined(PGLZ_NEON_KERNEL)
  if (comparer == simd::Comparer::baseline) return print_neon(value, output);
#endif
  return Printer<WordLanes, ByteOrder::little>::print(value, output);
}

Result print(ConstBytes value, const TextSink& sink, toast::ByteOrder order) noexcept {
  std::array<char, LIBPGLZ_TEXT_MAX_NEEDED> memory;
  TextSink target = sink;
  libpglz_text_buffer buffer{memory.data(), 0, memory.size(), drain_to_sink, &target};
  const Result result = print_into(value, order, buffer);
  return !result || drain_to_sink(&buffer, 0) ? result : Result{Status::cancelled};
}

}  // namespace pglz::jsonb
