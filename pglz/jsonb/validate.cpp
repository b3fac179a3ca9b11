// Validation visits the children of each container in their stored order, and goes into a nested
// container where it meets one. Children lie back to back, so each byte is looked at about once.
// Strings are short, but most follow another. So their bytes are not checked string by string: one
// search finds the next byte that is not plain ASCII, and the strings before it need nothing more.
#include <algorithm>
#include <cstring>

#include "jsonb/layout.hpp"
#include "jsonb/number.hpp"
#include "jsonb/stack.hpp"
#include "text/routines.hpp"

namespace pglz::jsonb {
namespace {

/// Children between two polls of the cancel function.
constexpr std::size_t poll_interval = 16384;

/// How far the visit of a container has got. All are offsets in the value.
struct Visit {
  /// Of the next child. The entries end where the data starts.
  std::uint32_t entry;
  std::uint32_t data;
  std::uint32_t end;
};

template <toast::ByteOrder Order>
class Validator {
 public:
  Validator(ConstBytes value, const Checks& checks) : value_(value), checks_(checks) {}

  Result run() {
    VisitStack<Visit> waiting;
    Visit visit{};
    // Where the next child starts, with its padding.
    std::size_t at = 0;
    if (checks_.max_depth == 0) return {Status::too_large};
    if (!open(at, value_.size(), visit)) return failure_;
    for (std::size_t depth = 1;;) {
      while (visit.entry != visit.data) {
        const std::size_t entry_at = visit.entry;
        visit.entry += word_size;
        if (is_cancelled()) return {Status::cancelled, 0, entry_at};
        const Entry entry{word_at(entry_at)};
        const std::size_t end = entry.end(visit.data, at);
        if (end < at || end > visit.end) return damage_at(entry_at);
        if (entry.is(Kind::string)) {
          if (!is_sound_text(at, end)) return damage_at(at);
        } else if (entry.is(Kind::container)) {
          at = padded(at);
          if (at + word_size > end || word_at(0) == scalar_header) return damage_at(entry_at);
          if (depth++ >= checks_.max_depth) return {Status::too_large, 0, at};
          if (!waiting.push(visit)) return {Status::out_of_memory};
          if (!open(at, end, visit)) return failure_;
          continue;
        } else if (entry.is(Kind::number)) {
          at = padded(at);
          if (at >= end) return damage_at(entry_at);
          toast::Numeric number;
          if (!read_number(value_.subspan(at, end - at), Order, number)) return damage_at(at);
        } else if (entry.kind() > Kind::null || end != at) {
          return damage_at(entry_at);
        }
        at = end;
      }
      if (at != visit.end) return damage_at(at);
      if (--depth == 0) return {Status::ok, value_.size()};
      visit = waiting.pop();
    }
  }

 private:
  /// Starts on the container at `at`, checks its keys, and moves `at` to its first value.
  [[gnu::always_inline]] bool open(std::size_t& at, std::size_t end, Visit& visit) {
    const Container container(word_at(at), at, end - at);
    if (container.type == Type::absent) return fail(damage_at(at));
    const std::size_t values =
        container.entry_at(container.type == Type::object ? container.count : 0);
    at = container.data;
    std::size_t last_size = 0;
    for (std::size_t entry_at = container.entries; entry_at != values; entry_at += word_size) {
      if (is_cancelled()) return fail({Status::cancelled, 0, entry_at});
      const Entry entry{word_at(entry_at)};
      const std::size_t key_end = entry.end(container.data, at);
      if (!entry.is(Kind::string) || key_end < at || key_end > end)
        return fail(damage_at(entry_at));
      const std::size_t size = key_end - at;
      const bool is_in_order = size > last_size || entry_at == container.entries ||
                               (size == last_size && std::memcmp(value_.data() + at - size,
                                                                 value_.data() + at, size) < 0);
      if (!is_in_order || !is_sound_text(at, key_end)) return fail(damage_at(at));
      last_size = size;
      at = key_end;
    }
    visit = {static_cast<std::uint32_t>(values), static_cast<std::uint32_t>(container.data),
             static_cast<std::uint32_t>(end)};
    return true;
  }

  /// Strings come in the order of their offsets.
  [[gnu::always_inline]] bool is_sound_text(std::size_t start, std::size_t end) {
    if (end <= plain_until_) [[likely]]
      return true;
    plain_until_ = std::max(plain_until_, start);
    plain_until_ += routines_.ascii_size(value_.subspan(plain_until_));
    if (end <= plain_until_) return true;
    const ConstBytes text = value_.subspan(start, end - start);
    return std::memchr(text.data(), 0, text.size()) == nullptr &&
           (checks_.accept_text == nullptr || checks_.accept_text(checks_.context, text));
  }

  [[gnu::always_inline]] bool is_cancelled() {
    if (--until_poll_ != 0) [[likely]]
      return false;
    until_poll_ = poll_interval;
    return checks_.cancel.requested != nullptr && checks_.cancel.requested(checks_.cancel.context);
  }

  bool fail(const Result& failure) {
    failure_ = failure;
    return false;
  }

  [[nodiscard]] std::uint32_t word_at(std::size_t offset) const {
    return toast::load_word(&value_[offset], Order);
  }

  ConstBytes value_;
  const Checks& checks_;
  const text::Routines& routines_ = text::active_routines();
  std::size_t until_poll_ = poll_interval;
  /// From the last string that was checked up to here, all is ASCII without zeros.
  std::size_t plain_until_ = 0;
  Result failure_;
};

}  // namespace

Result validate(ConstBytes value, toast::ByteOrder order, const Checks& checks) noexcept {
  if (value.size() > toast::max_value_size) return {Status::too_large};
  if (value.size() < word_size) return damage_at(value.size());
  using toast::ByteOrder;
  return order == ByteOrder::big ? Validator<ByteOrder::big>(value, checks).run()
                                 : Validator<ByteOrder::little>(value, checks).run();
}

}  // namespace pglz::jsonb
