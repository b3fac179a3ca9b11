// Prints jsonb as a server does: pairs in their stored order, a space after each comma and colon,
// and no escape that JSON doesn't demand. An object stores all its keys before its values, so a
// visit to one follows both runs side by side.
#include <algorithm>
#include <array>
#include <string_view>

#include "format/text_writer.hpp"
#include "jsonb/layout.hpp"
#include "jsonb/number.hpp"
#include "jsonb/stack.hpp"

namespace pglz::jsonb {
namespace {

constexpr std::size_t piece_size = std::size_t{8} * 1024;

/// How far the printing of a container has got.
struct Printing {
  std::uint32_t offset;
  std::uint32_t size;
  /// The next element or pair, and where its key and its value start in the data.
  std::uint32_t next;
  std::uint32_t key_start;
  std::uint32_t value_start;
};

void print_escape(std::uint8_t byte, format::TextWriter& text) {
  constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  text.put('\\');
  if (const std::size_t index = escaped.find(static_cast<char>(byte)); index != escaped.npos) {
    return text.put(letters[index]);
  }
  text.put('u');
  text.put_number(byte, 4, 16);
}

void print_string(ConstBytes bytes, format::TextWriter& text) {
  const auto needs_escape = [](std::uint8_t byte) {
    return byte < ' ' || byte == '"' || byte == '\\';
  };
  text.put('"');
  for (;;) {
    const auto plain = static_cast<std::size_t>(
        std::find_if(bytes.begin(), bytes.end(), needs_escape) - bytes.begin());
    text.put_bytes(bytes.first(plain));
    if (plain == bytes.size()) break;
    print_escape(bytes[plain], text);
    bytes = bytes.subspan(plain + 1);
  }
  text.put('"');
}

/// The value is valid. Its bounds are checked again only because it may lie in a mapped file.
class Printer {
 public:
  Printer(ConstBytes value, toast::ByteOrder order, format::TextWriter& text)
      : value_(value), order_(order), text_(text) {}

  Result run() {
    Printing visit = begin({Type::container, 0, value_.size()});
    for (;;) {
      Node nested;
      if (const Result result = go_on(visit, nested); !result) return result;
      if (nested.type != Type::absent) {
        if (!waiting_.push(visit)) return {Status::out_of_memory};
        visit = begin(nested);
      } else if (waiting_.size() != 0) {
        visit = waiting_.pop();
      } else {
        return {text_.flush() ? Status::ok : Status::cancelled};
      }
    }
  }

 private:
  Printing begin(const Node& node) {
    const Container container(word_at(node.offset), node.offset, node.size);
    Printing visit{static_cast<std::uint32_t>(node.offset), static_cast<std::uint32_t>(node.size),
                   0, 0, 0};
    if (container.type == Type::object) {
      for (std::size_t key = 0; key < container.count; ++key)
        child(container, key, visit.value_start);
    }
    if (!container.holds_scalar) text_.put(container.type == Type::object ? '{' : '[');
    return visit;
  }

  /// Prints children up to the end, or up to a container, which it leaves in `nested`.
  Result go_on(Printing& visit, Node& nested) {
    const Container container(word_at(visit.offset), visit.offset, visit.size);
    if (container.type == Type::absent) return damage_at(visit.offset);
    const bool is_object = container.type == Type::object;
    while (visit.next < container.count) {
      if (!text_.drains()) return {Status::cancelled};
      const std::size_t index = visit.next++;
      if (index != 0) text_.put(", ");
      if (is_object) {
        if (!print_scalar(child(container, index, visit.key_start))) return damage_at(visit.offset);
        text_.put(": ");
      }
      const Node node =
          child(container, (is_object ? container.count : 0) + index, visit.value_start);
      if (node.type == Type::container) {
        nested = node;
        return {};
      }
      if (!print_scalar(node)) return damage_at(visit.offset);
    }
    if (!container.holds_scalar) text_.put(is_object ? '}' : ']');
    return {};
  }

  /// Moves `start` to the child's end.
  Node child(const Container& container, std::size_t index, std::uint32_t& start) const {
    const Node node = container.child({word_at(container.entry_at(index))}, start);
    start = static_cast<std::uint32_t>(node.offset + node.size - container.data);
    return node;
  }

  bool print_scalar(const Node& node) {
    const ConstBytes bytes = value_.subspan(node.offset, node.size);
    if (node.type == Type::number) {
      const std::optional<toast::Numeric> number = read_number(bytes, order_);
      if (number) number->print(text_);
      return number.has_value();
    }
    if (node.type == Type::string) print_string(bytes, text_);
    if (node.type == Type::null) text_.put("null");
    if (node.type == Type::false_value) text_.put("false");
    if (node.type == Type::true_value) text_.put("true");
    return node.type != Type::absent;
  }

  [[nodiscard]] std::uint32_t word_at(std::size_t offset) const {
    return toast::load_word(&value_[offset], order_);
  }

  ConstBytes value_;
  toast::ByteOrder order_;
  format::TextWriter& text_;
  VisitStack<Printing> waiting_;
};

bool discard(void* /*context*/, ConstBytes /*text*/) {
  return true;
}

}  // namespace

Result print(ConstBytes value, const TextSink& sink, toast::ByteOrder order) noexcept {
  Result result = validate(value, order);
  std::array<std::uint8_t, piece_size> buffer;
  format::TextWriter text(buffer, sink.write != nullptr ? sink.write : discard, sink.context);
  if (result) result = Printer(value, order, text).run();
  if (!result) return {result.status, 0, result.position};
  // Only a 32-bit size can be too small.
  return {Status::ok, static_cast<std::size_t>(std::min<std::uint64_t>(text.size(), SIZE_MAX))};
}

}  // namespace pglz::jsonb
