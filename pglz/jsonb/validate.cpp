// Validation visits the children of each container in their stored order, and goes into a nested
// container where it meets one. Children lie back to back, so each byte is looked at about once.
#include <algorithm>
#include <cstring>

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
    const std::size_t keys = container.type == Type::object ? container.count : 0;
    ConstBytes last_key;
    while (visit.next_child < keys + container.count) {
      const std::size_t index = visit.next_child++;
      const std::size_t entry_at = container.entry_at(index);
      if (is_cancelled()) return {Status::cancelled, 0, entry_at};
      const Node child = container.child({word_at(entry_at)}, visit.next_start);
      if (child.type == Type::absent) return damage_at(entry_at);
      visit.next_start = static_cast<std::uint32_t>(child.offset + child.size - container.data);

      const ConstBytes bytes = value_.subspan(child.offset, child.size);
      if (index < keys) {
        if (child.type != Type::string) return damage_at(entry_at);
        if (index != 0 && compare_keys(last_key, bytes) >= 0) return damage_at(child.offset);
        last_key = bytes;
      }
      if (child.type == Type::container) {
        nested = child;
        return {};
      }
      if (!is_sound_scalar(child.type, bytes)) return damage_at(child.offset);
    }
    const std::size_t end = container.data + visit.next_start;
    return end == container.end ? Result{} : damage_at(end);
  }

  static int compare_keys(ConstBytes left, ConstBytes right) {
    if (left.size() != right.size()) return left.size() < right.size() ? -1 : 1;
    return std::memcmp(left.data(), right.data(), left.size());
  }

  [[nodiscard]] bool is_sound_scalar(Type type, ConstBytes bytes) const {
    if (type == Type::number) return read_number(bytes, order_).has_value();
    if (std::memchr(bytes.data(), 0, bytes.size()) != nullptr) return false;
    return type != Type::string || checks_.accept_text == nullptr ||
           checks_.accept_text(checks_.context, bytes);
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
  VisitStack<Visit> waiting_;
};

}  // namespace

Result validate(ConstBytes value, toast::ByteOrder order, const Checks& checks) noexcept {
  if (value.size() > toast::max_value_size) return {Status::too_large};
  if (value.size() < word_size) return damage_at(value.size());
  return Validator(value, order, checks).run();
}

}  // namespace pglz::jsonb
