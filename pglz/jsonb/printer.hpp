// Prints jsonb as a server does: pairs in their stored order, a space after each comma and colon,
// and no escape that JSON doesn't demand. An object stores all its keys before its values, so a
// visit to one follows both runs side by side.
//
// It takes one pass, with as few checks as are safe. Children lie back to back, so one offset,
// `at`, moves forward through the values of all containers. A child is checked only against the end
// of the whole value. That it lay within its parent shows when the parent closes, because `at` must
// then be just at the parent's end. Since `at` never goes back, no byte is visited twice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "jsonb/layout.hpp"
#include "jsonb/number.hpp"
#include "jsonb/print.hpp"
#include "jsonb/stack.hpp"

namespace pglz::jsonb {

/// `Lanes` has a `width`, and the function copy_json() of text::Vectors.
template <class Lanes, toast::ByteOrder Order>
class Printer {
 public:
  /// `value` has at least a word, and at most toast::max_value_size bytes.
  [[gnu::always_inline]] static Result print(ConstBytes value, PrintOutput& output) {
    VisitStack<Visit> waiting;
    Printer printer(value, output);
    return printer.run(waiting) ? output.finish(printer.out_) : output.failure();
  }

 private:
  static constexpr std::size_t width = Lanes::width;
  static constexpr char separator[] = ", ";
  // Between two looks at the limit come at most a key and a string of one vector each, and a few
  // marks around them.
  static_assert(2 * width + 16 <= PrintOutput::margin);

  /// How far the printing of a container has got. All are offsets in the value.
  struct Visit {
    /// Of the next element or value. The entries end where the data starts.
    std::uint32_t entry;
    std::uint32_t data;
    /// Of the next key, or 0 in an array.
    std::uint32_t key_entry;
    std::uint32_t key;
    std::uint32_t end;
  };

  [[gnu::always_inline]] Printer(ConstBytes value, PrintOutput& output)
      : value_(value.data()),
        size_(value.size()),
        loads_end_(size_ >= width ? size_ - width + 1 : 0),
        output_(output),
        out_(output.begin()) {}

  [[gnu::always_inline]] bool run(VisitStack<Visit>& waiting) {
    if (out_ == nullptr) return false;
    if (word_at(0) == scalar_header) return put_lone_scalar();
    if (!open(size_)) return false;
    for (;;) {
      // Every child is followed by a separator, and closing takes back the last one.
      while (entry_ != data_) {
        if (!keep_room() || (key_entry_ != 0 && !put_key())) return false;
        const Entry entry{word_at(entry_)};
        entry_ += word_size;
        if (entry.is(Kind::string)) [[likely]] {
          if (!put_string(entry.end(data_, at_))) return false;
        } else if (entry.is(Kind::container)) {
          if (!waiting.push(visit())) return fail({Status::out_of_memory});
          if (!open(entry.end(data_, at_))) return false;
          continue;
        } else if (!put_number_or_word(entry.kind(), entry.end(data_, at_))) {
          return false;
        }
        put(separator);
      }
      out_ -= sizeof separator - 1;
      if (at_ != end_) return fail(damage_at(at_ < end_ ? at_ : end_));
      if (!keep_room()) return false;
      *out_++ = key_entry_ != 0 ? '}' : ']';
      if (waiting.empty()) return true;
      resume(waiting.pop());
      put(separator);
    }
  }

  [[gnu::always_inline]] bool keep_room() {
    if (out_ <= output_.limit) [[likely]]
      return true;
    return move_to(output_.make_room(out_));
  }

  [[gnu::always_inline]] bool put_lone_scalar() {
    entry_ = data_ = at_ = 2 * word_size;
    if (size_ < data_) return fail(damage_at(0));
    const Entry entry{word_at(word_size)};
    if (entry.end(data_, at_) != size_) return fail_at_entry();
    return entry.is(Kind::string) ? put_string(size_) : put_number_or_word(entry.kind(), size_);
  }

  /// Starts on the container that lies from `at_` to `end`, and moves `at_` to its first value.
  [[gnu::always_inline]] bool open(std::size_t end) {
    const std::size_t start = padded(at_);
    const std::size_t entries = start + word_size;
    if (end > size_ || entries > end) return fail_at_entry();
    const std::uint32_t header = word_at(start);
    const std::size_t entries_size = (header & field_mask) * word_size;
    const bool is_object = (header & ~field_mask) == object_flag;
    if (!is_object && (header & ~field_mask) != array_flag) return fail(damage_at(start));
    end_ = end;
    entry_ = entries + (is_object ? entries_size : 0);
    at_ = key_ = data_ = entry_ + entries_size;
    if (data_ > end) return fail(damage_at(start));
    key_entry_ = is_object ? entries : 0;
    *out_++ = is_object ? '{' : '[';
    if (entry_ == data_) put(separator);
    return !is_object || pass_keys() || fail(damage_at(start));
  }

  /// Adds up the keys' entries, backwards to the nearest that gives an end. A key's kind is 0, so
  /// any other counts as a length that is too great.
  [[gnu::always_inline]] bool pass_keys() {
    static_assert(static_cast<int>(Kind::string) == 0);
    std::uint64_t size = 0;
    for (std::size_t entry = entry_; entry != key_entry_;) {
      entry -= word_size;
      const std::uint32_t word = word_at(entry);
      size += word;
      if (Entry{word}.gives_end()) {
        size -= gives_end_flag;
        break;
      }
    }
    at_ += static_cast<std::size_t>(size);
    return size <= field_mask && at_ <= end_;
  }

  /// The last key ends where the values start, by pass_keys(). So if one runs beyond that, or has
  /// another kind, a later one ends before its start.
  [[gnu::always_inline]] bool put_key() {
    const Entry entry{word_at(key_entry_)};
    const std::size_t end = (entry.gives_end() ? data_ : key_) + (entry.word & ~gives_end_flag);
    if (!put_text<true>(key_, end)) return false;
    put("\": ");
    key_entry_ += word_size;
    key_ = end;
    return true;
  }

  [[gnu::always_inline]] bool put_string(std::size_t end) {
    if (!put_text<false>(at_, end)) return false;
    *out_++ = '"';
    at_ = end;
    return true;
  }

  [[gnu::always_inline]] bool put_number_or_word(Kind kind, std::size_t end) {
    if (kind == Kind::number) {
      const std::size_t start = padded(at_);
      if (start > end || end > size_) return fail_at_entry();
      if (!move_to(put_number(value_, start, end, out_, output_))) return false;
    } else {
      static constexpr char names[][8] = {"", "", "false", "true", "null"};
      if (kind > Kind::null || end != at_) return fail_at_entry();
      std::memcpy(out_, names[static_cast<std::size_t>(kind)], sizeof *names);
      out_ += kind == Kind::false_value ? 5 : 4;
    }
    at_ = end;
    return true;
  }

  /// Writes all but the closing quote. It stores a vector first and then asks whether any of it
  /// needed an escape, so most strings are one load and one store. An `end` that is out of bounds
  /// is never reached that way, and so only the careful way has to check it.
  template <bool IsKey>
  [[gnu::always_inline]] bool put_text(std::size_t from, std::size_t end) {
    *out_++ = '"';
    while (__builtin_expect(from < loads_end_, true)) {
      const std::size_t clean = Lanes::copy_json(value_ + from, out_);
      if (end - from <= clean) {
        out_ += end - from;
        return true;
      }
      // Keys that overlapped the values could print those many times over.
      if (clean != width || (IsKey && end > at_)) [[unlikely]]
        break;
      from += width;
      out_ += width;
      if (out_ > output_.limit) [[unlikely]]
        break;
    }
    return move_to(output_.put_escaped(out_, {value_, IsKey ? at_ : size_}, from, end));
  }

  /// Like the functions of PrintOutput, it returns null after a failure.
  [[gnu::noinline]] static std::uint8_t* put_number(const std::uint8_t* value, std::size_t start,
                                                    std::size_t end, std::uint8_t* out,
                                                    PrintOutput& output) {
    toast::Numeric number;
    if (!read_number({value + start, end - start}, Order, number)) {
      return output.fail(Status::damaged_jsonb, start);
    }
    number.print([&](toast::Numeric::Characters characters, unsigned count) {
      format::store(out, characters);
      out += count;
      if (out <= output.limit) [[likely]]
        return true;
      out = output.make_room(out);
      return out != nullptr;
    });
    return out;
  }

  [[nodiscard, gnu::always_inline]] Visit visit() const {
    const auto narrow = [](std::size_t offset) { return static_cast<std::uint32_t>(offset); };
    return {narrow(entry_), narrow(data_), narrow(key_entry_), narrow(key_), narrow(end_)};
  }

  [[gnu::always_inline]] void resume(const Visit& parent) {
    entry_ = parent.entry;
    data_ = parent.data;
    key_entry_ = parent.key_entry;
    key_ = parent.key;
    end_ = parent.end;
  }

  /// Writes the final zero too, where that makes it one store.
  template <std::size_t Size>
  [[gnu::always_inline]] void put(const char (&marks)[Size]) {
    std::memcpy(out_, marks, Size % 2 == 0 ? Size : Size - 1);
    out_ += Size - 1;
  }

  [[gnu::always_inline]] bool move_to(std::uint8_t* out) {
    out_ = out;
    return out != nullptr;
  }

  [[gnu::always_inline]] bool fail(const Result& failure) {
    output_.fail(failure.status, failure.position);
    return false;
  }
  [[gnu::always_inline]] bool fail_at_entry() { return fail(damage_at(entry_ - word_size)); }

  [[nodiscard, gnu::always_inline]] std::uint32_t word_at(std::size_t offset) const {
    return toast::load_word(value_ + offset, Order);
  }

  // Everything is inlined into print(), so that these live in registers.
  const std::uint8_t* const value_;
  const std::size_t size_;
  /// A vector can be loaded from any offset below this.
  const std::size_t loads_end_;
  PrintOutput& output_;
  std::uint8_t* out_;
  /// Where the next value starts, with its padding. Never beyond `size_`.
  std::size_t at_ = 0;
  // As in a Visit.
  std::size_t entry_ = 0;
  std::size_t data_ = 0;
  std::size_t key_entry_ = 0;
  std::size_t key_ = 0;
  std::size_t end_ = 0;
};

}  // namespace pglz::jsonb
