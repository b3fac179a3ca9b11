// Validation visits the children of each container in their stored order, and goes into a nested
// container where it meets one. Children lie back to back, so each byte is looked at about once.
// Strings are short, but most follow another. So their bytes are not checked string by string: one
// search finds the next byte that is not plain ASCII, and the strings before it need nothing more.
#include <algorithm>
#include <bit>
#include <cstring>

#include "format/memory.hpp"
#include "jsonb/layout.hpp"
#include "jsonb/number.hpp"
#include "jsonb/stack.hpp"

namespace pglz::jsonb {
namespace {

/// Children between two polls of the cancel function.
constexpr std::size_t poll_interval = 16384;

/// How far the visit of a container has got.
struct Visit {
  std::uint32_t offset;
  std::uint32_t size;
  std::uint32_t next_child;
  /// Where that child starts in the data.
  std::uint32_t next_start;
};

class Validator {
 public:
  Validator(ConstBytes value, toast::ByteOrder order, const Checks& checks)
      : value_(value), order_(order), checks_(checks) {}

  Result run() {
    Visit visit{0, static_cast<std::uint32_t>(value_.size()), 0, 0};
    for (;;) {
      if (waiting_.size() >= checks_.max_depth) return {Status::too_large, 0, visit.offset};
      Node nested;
      if (const Result result = go_on(visit, nested); !result) return result;
      if (nested.type != Type::absent) {
        if (!waiting_.push(visit)) return {Status::out_of_memory};
        visit = {static_cast<std::uint32_t>(nested.offset), static_cast<std::uint32_t>(nested.size),
                 0, 0};
      } else if (waiting_.size() != 0) {
        visit = waiting_.pop();
      } else {
        return {Status::ok, value_.size()};
      }
    }
  }

 private:
  /// Checks children up to the end, or up to a container, which it leaves in `nested`.
  Result go_on(Visit& visit, Node& nested) {
    const Container container(word_at(visit.offset), visit.offset, visit.size);
    if (container.type == Type::absent) return damage_at(visit.offset);
    if (visit.next_child == 0 && container.type == Type::object) {
      if (const Result keys = check_keys(container, visit); !keys) return keys;
    }
    const std::size_t children = (container.data - container.entries) / word_size;
    while (visit.next_child < children) {
      const std::size_t entry_at = container.entry_at(visit.next_child++);
      if (is_cancelled()) return {Status::cancelled, 0, entry_at};
      const Node child = container.child({word_at(entry_at)}, visit.next_start);
      if (child.type == Type::absent) return damage_at(entry_at);
      visit.next_start = static_cast<std::uint32_t>(child.offset + child.size - container.data);
      if (child.type == Type::container) {
        nested = child;
        return {};
      }
      if (!is_sound_scalar(child)) return damage_at(child.offset);
    }
    const std::size_t end = container.data + visit.next_start;
    return end == container.end ? Result{} : damage_at(end);
  }

  Result check_keys(const Container& container, Visit& visit) {
    ConstBytes last_key;
    std::size_t start = 0;
    for (std::size_t index = 0; index < container.count; ++index) {
      const std::size_t entry_at = container.entry_at(index);
      if (is_cancelled()) return {Status::cancelled, 0, entry_at};
      const Entry entry{word_at(entry_at)};
      if (entry.kind() != Kind::string) return damage_at(entry_at);
      const Node key = container.child(entry, start);
      if (key.type == Type::absent) return damage_at(entry_at);
      const ConstBytes bytes = value_.subspan(key.offset, key.size);
      if ((index != 0 && !comes_before(last_key, bytes)) || !is_sound_text(key))
        return damage_at(key.offset);
      last_key = bytes;
      start += key.size;
    }
    visit.next_child = static_cast<std::uint32_t>(container.count);
    visit.next_start = static_cast<std::uint32_t>(start);
    return {};
  }

  static bool comes_before(ConstBytes left, ConstBytes right) {
    if (left.size() != right.size()) return left.size() < right.size();
    return std::ranges::lexicographical_compare(left, right);
  }

  bool is_sound_scalar(const Node& node) {
    if (node.type != Type::number) return is_sound_text(node);
    toast::Numeric number;
    return read_number(value_.subspan(node.offset, node.size), order_, number);
  }

  /// Nodes come in the order of their offsets. Those without bytes always pass.
  bool is_sound_text(const Node& node) {
    const std::size_t end = node.offset + node.size;
    if (end <= plain_until_) [[likely]]
      return true;
    plain_until_ = find_not_plain(std::max(plain_until_, node.offset));
    if (end <= plain_until_) return true;
    const ConstBytes text = value_.subspan(node.offset, node.size);
    return std::memchr(text.data(), 0, text.size()) == nullptr &&
           (checks_.accept_text == nullptr || checks_.accept_text(checks_.context, text));
  }

  /// The first byte from `at` on that is 0 or above 127, or else the value's end.
  [[nodiscard]] std::size_t find_not_plain(std::size_t at) const {
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (; at + sizeof ones <= value_.size(); at += sizeof ones) {
      const auto bytes = format::load<std::uint64_t>(&value_[at]);
      // Taking 1 from a zero byte sets its high bit too.
      const std::uint64_t found = (bytes | (bytes - ones)) & ones << 7U;
      if (found != 0) return at + static_cast<unsigned>(std::countr_zero(found)) / 8;
    }
    while (at < value_.size() && static_cast<std::int8_t>(value_[at]) > 0) ++at;
    return at;
  }

  bool is_cancelled() {
    return ++visited_ % poll_interval == 0 && checks_.cancel.requested != nullptr &&
           checks_.cancel.requested(checks_.cancel.context);
  }

  [[nodiscard]] std::uint32_t word_at(std::size_t offset) const {
    return toast::load_word(&value_[offset], order_);
  }

  ConstBytes value_;
  toast::ByteOrder order_;
  const Checks& checks_;
  std::size_t visited_ = 0;
  /// From the last string that was checked up to here, all is ASCII without zeros.
  std::size_t plain_until_ = 0;
  VisitStack<Visit> waiting_;
};

}  // namespace

Result validate(ConstBytes value, toast::ByteOrder order, const Checks& checks) noexcept {
  if (value.size() > toast::max_value_size) return {Status::too_large};
  if (value.size() < word_size) return damage_at(value.size());
  return Validator(value, order, checks).run();
}

}  // namespace pglz::jsonb
