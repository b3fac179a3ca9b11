// An object contains another if it has each of its keys, with a value that contains the other's. An
// array contains another if each element of that is contained in one of its own. A scalar contains
// only its equal. Every entry is checked as it is used.
#include <algorithm>
#include <cstring>

#include "jsonb/layout.hpp"
#include "jsonb/number.hpp"

namespace pglz::jsonb {
namespace {

/// A value in memory. After damage it gives absent nodes, and containers without children.
class Document {
 public:
  Document(ConstBytes value, toast::ByteOrder order) : value_(value), order_(order) {}

  [[nodiscard]] const Result& result() const { return result_; }

  [[nodiscard]] ConstBytes bytes(const Node& node) const {
    return value_.subspan(node.offset, node.size);
  }

  Container root() {
    if (value_.size() >= word_size) return container({Type::container, 0, value_.size()});
    fail(value_.size());
    return {};
  }

  Container container(const Node& node) {
    const Container found(word(node.offset), node.offset, node.size);
    if (found.type != Type::absent) return found;
    fail(node.offset);
    return {};
  }

  /// Moves `start` from the child's start to the next one's.
  Node next_child(const Container& parent, std::size_t index, std::uint64_t& start) {
    const Node node = parent.child({word(parent.entry_at(index))}, start);
    if (node.type == Type::absent) fail(parent.entry_at(index));
    start = node.offset + node.size - std::min(node.offset, parent.data);
    return node;
  }

  Node child(const Container& parent, std::size_t index) {
    std::uint64_t start = 0;
    for (std::size_t before = index; before > 0;) {
      const Entry entry{word(parent.entry_at(--before))};
      start += entry.field();
      if (entry.gives_end()) break;
    }
    return next_child(parent, index, start);
  }

  Node find(const Container& object, ConstBytes key) {
    for (std::size_t low = 0, high = object.count; low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      const ConstBytes stored = bytes(child(object, middle));
      int order = stored.size() < key.size() ? -1 : 1;
      if (stored.size() == key.size()) order = std::memcmp(stored.data(), key.data(), key.size());
      if (order == 0) return child(object, object.count + middle);
      if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return {};
  }

  toast::Numeric number(const Node& node) {
    toast::Numeric number;
    if (!read_number(bytes(node), order_, number)) fail(node.offset);
    return number;
  }

 private:
  [[nodiscard]] std::uint32_t word(std::size_t offset) const {
    return toast::load_word(&value_[offset], order_);
  }

  void fail(std::size_t position) {
    if (result_) result_ = damage_at(position);
  }

  ConstBytes value_;
  toast::ByteOrder order_;
  Result result_;
};

struct Containment {
  Document value;
  Document pattern;
  Cancel cancel;
  Status status = Status::ok;
  std::size_t comparisons = 0;

  bool goes_on() {
    constexpr std::size_t comparisons_per_poll = 1U << 16U;
    if (++comparisons % comparisons_per_poll == 0 && cancel.requested != nullptr &&
        cancel.requested(cancel.context)) {
      status = Status::cancelled;
    }
    return status == Status::ok && value.result() && pattern.result();
  }

  bool of_nodes(const Node& own, const Node& wanted, std::size_t depth) {
    if (own.type != wanted.type) return false;
    if (own.type == Type::string)
      return std::ranges::equal(value.bytes(own), pattern.bytes(wanted));
    if (own.type == Type::number) return value.number(own) == pattern.number(wanted);
    return own.type != Type::container ||
           of_containers(value.container(own), pattern.container(wanted), depth + 1);
  }

  bool has_element(const Container& array, const Node& wanted, std::size_t depth) {
    std::uint64_t start = 0;
    for (std::size_t index = 0; index < array.count && goes_on(); ++index) {
      if (of_nodes(value.next_child(array, index, start), wanted, depth)) return true;
    }
    return false;
  }

  bool of_containers(const Container& own, const Container& wanted, std::size_t depth) {
    if (depth > max_pattern_depth) status = Status::too_large;
    // A scalar is stored as an array of one, and is contained in arrays, but contains none.
    if (own.type != wanted.type || (own.holds_scalar && !wanted.holds_scalar)) return false;
    std::uint64_t start = 0;
    for (std::size_t index = 0; index < wanted.count; ++index) {
      const Node next = pattern.next_child(wanted, index, start);
      const bool holds =
          goes_on() &&
          (own.type == Type::array ? has_element(own, next, depth)
                                   : of_nodes(value.find(own, pattern.bytes(next)),
                                              pattern.child(wanted, wanted.count + index), depth));
      if (!holds) return false;
    }
    return true;
  }
};

}  // namespace

Result contains(ConstBytes value, ConstBytes pattern, bool& found, toast::ByteOrder order,
                Cancel cancel) noexcept {
  Containment test{{value, order}, {pattern, order}, cancel};
  found = test.of_containers(test.value.root(), test.pattern.root(), 1);
  Result result = test.value.result();
  if (result) result.status = test.pattern.result() ? test.status : Status::invalid_argument;
  found = found && result;
  return result;
}

}  // namespace pglz::jsonb
