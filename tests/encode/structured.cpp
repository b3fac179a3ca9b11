#include "structured.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <random>
#include <string_view>

namespace pglz::test {
namespace {

constexpr std::array content_names = {"noise",  "letters", "words",    "wide",
                                      "lines",  "records", "decimals", "counters",
                                      "sparse", "runs",    "fibonacci"};
constexpr std::array arrangement_names = {"plain",       "repeated", "delayed", "logged",
                                          "overwritten", "edited",   "shuffled"};

/// No two draws are unsequenced, since compilers order a call's arguments differently.
class InputMaker {
 public:
  explicit InputMaker(std::uint32_t seed) : random_(seed) {}

  std::string arrange(Content content, Arrangement arrangement, std::size_t size) {
    if (arrangement == Arrangement::plain) return make(content, size);
    const std::size_t period =
        note("period", below(2) == 0 ? between(8, 4000) : 1000 + below(3000));
    std::string block = make(content, period);
    const auto copies = [&](std::string text, const std::function<std::string()>& next) {
      while (text.size() < size) text += next();
      return text;
    };
    switch (arrangement) {
      case Arrangement::delayed: {
        const Content before = below(2) == 0 ? content : Content::noise;
        return copies(make(before, note("delay", between(100, 100 + size / 2))),
                      [&] { return block; });
      }
      case Arrangement::logged:
        return copies("", [&] { return log_line() + block; });
      case Arrangement::overwritten:
      case Arrangement::edited: {
        const std::size_t edits = note("edits", between(1, 1 + period / 200));
        return copies("", [&] {
          for (std::size_t i = 0; i < edits; ++i) edit(block, arrangement == Arrangement::edited);
          return block;
        });
      }
      case Arrangement::shuffled: {
        const std::size_t count = note("blocks", between(2, 8));
        return copies("",
                      [&] { return block.substr(period / count * below(count), period / count); });
      }
      default:
        return copies("", [&] { return block; });
    }
  }

  [[nodiscard]] const std::string& parameters() const { return parameters_; }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  /// Small numbers are as likely as large ones, octave by octave.
  std::size_t between(std::size_t least, std::size_t most) {
    const std::size_t octave = least << below(std::bit_width(most / least));
    return octave + below(std::min(octave, most - octave + 1));
  }

  std::size_t note(const char* name, std::size_t value) {
    parameters_ += std::string(", ") + name + " " + std::to_string(value);
    return value;
  }

  std::string letters(std::size_t count, std::size_t alphabet, char first = 'a') {
    std::string text;
    while (text.size() < count) text += static_cast<char>(first + below(alphabet));
    return text;
  }

  std::vector<std::string> vocabulary(std::size_t count) {
    constexpr std::string_view by_frequency = "etaoinshrdlucmwfgypbvk";
    std::vector<std::string> words(count);
    for (std::string& word : words) {
      for (std::size_t left = 2 + below(7); left > 0; --left) {
        word += by_frequency[below(1 + below(by_frequency.size()))];
      }
    }
    return words;
  }

  const std::string& favouring_first(const std::vector<std::string>& choices) {
    return choices[between(1, choices.size()) - 1];
  }

  std::string log_line() {
    const std::string time = letters(6, 10, '0');
    return "\n12:" + time + " ERROR in request " + std::to_string(between(1, 1U << 30U)) + "\n";
  }

  /// New bytes come from the block, and so keep to its alphabet.
  void edit(std::string& block, bool shifts) {
    const std::size_t count = 1 + below(4);
    const std::string added = block.substr(below(block.size() - count), count);
    const std::size_t removed_at = below(block.size() - count);
    block.erase(removed_at, count);
    block.insert(shifts ? below(block.size()) : removed_at, added);
  }

  /// A function that makes the content piece by piece.
  std::function<std::string()> pieces(Content content) {
    switch (content) {
      case Content::noise:
        return [this] { return letters(8, 256, 0); };
      case Content::letters:
        return [this, alphabet = note("letters", between(2, 64))] {
          return letters(8, alphabet, '0');
        };
      case Content::words:
        return [this, words = vocabulary(note("words", between(4, 4096)))] {
          return favouring_first(words) + " ";
        };
      case Content::wide:
        return [word = pieces(Content::words)] {
          std::string wide;
          for (const char letter : word()) wide += {letter, 0};
          return wide;
        };
      case Content::lines: {
        const std::vector<std::string> words = vocabulary(32);
        std::vector<std::string> lines(note("lines", between(2, 256)), "\tat org");
        for (std::string& line : lines) {
          for (std::size_t left = 2 + below(5); left > 0; --left)
            line += "." + favouring_first(words);
          line += "(Main.java:" + std::to_string(below(900)) + ")\n";
        }
        return [this, lines] { return lines[below(lines.size())]; };
      }
      case Content::records: {
        const std::vector<std::string> keys = vocabulary(note("keys", between(2, 40)));
        return [this, keys, values = note("values", between(2, 100'000))] {
          std::string record = "{";
          for (const std::string& key : keys)
            record += '"' + key + "\": " + std::to_string(below(values)) + ", ";
          return record + "},\n";
        };
      }
      case Content::decimals: {
        const std::size_t range = note("range", between(2, 1'000'000));
        return [this, range, rises = note("rising", below(2)), last = std::uint64_t{0}]() mutable {
          last = last * rises + below(range);
          return std::to_string(last) + ",";
        };
      }
      case Content::counters: {
        const std::size_t width = note("width", std::size_t{2} << below(3));
        return
            [width, step = note("step", between(1, 100'000)), last = std::uint64_t{0}]() mutable {
              last += step;
              std::string bytes;
              for (std::size_t i = 0; i < width; ++i) bytes += static_cast<char>(last >> 8 * i);
              return bytes;
            };
      }
      case Content::sparse: {
        const std::size_t gap = note("gap", between(4, 500));
        return [this, gap, values = note("values", between(1, 255))] {
          const std::string zeros(below(gap), 0);
          return zeros + letters(1, values, 1);
        };
      }
      case Content::runs: {
        const std::size_t longest = note("longest", between(3, 600));
        return [this, longest, values = note("values", between(2, 256))] {
          const char value = letters(1, values)[0];
          return std::string(1 + below(longest), value);
        };
      }
      case Content::fibonacci:
        break;
    }
    const std::size_t size = note("piece", between(1, 32));
    const std::string first = "A" + letters(size - 1, 26);
    return [older = first, word = first + "B" + letters(size - 1, 26),
            done = std::size_t{0}]() mutable {
      const std::string added = word.substr(done);
      done = word.size();
      older.insert(0, word).swap(word);
      return added;
    };
  }

  std::string make(Content content, std::size_t size) {
    const std::function<std::string()> next = pieces(content);
    std::string text;
    while (text.size() < size) text += next();
    return text.substr(0, size);
  }

  std::mt19937 random_;
  std::string parameters_;
};

}  // namespace

StructuredInput make_structured(Content content, Arrangement arrangement, std::size_t size,
                                std::uint32_t seed) {
  const auto kind = static_cast<std::size_t>(content) * arrangement_names.size() +
                    static_cast<std::size_t>(arrangement);
  InputMaker maker(seed * content_names.size() * arrangement_names.size() + kind);
  const std::string text = maker.arrange(content, arrangement, size);
  return {{text.data(), text.data() + size},
          arrangement,
          std::string(content_names.at(static_cast<std::size_t>(content))) + ", " +
              arrangement_names.at(static_cast<std::size_t>(arrangement)) + ", " +
              std::to_string(size) + " bytes, seed " + std::to_string(seed) + maker.parameters()};
}

std::vector<StructuredInput> structured_inputs(std::size_t size, std::uint32_t seed) {
  std::vector<StructuredInput> inputs;
  for (std::size_t content = 0; content < content_names.size(); ++content) {
    for (std::size_t arrangement = 0; arrangement < arrangement_names.size(); ++arrangement) {
      inputs.push_back(make_structured(static_cast<Content>(content),
                                       static_cast<Arrangement>(arrangement), size, seed));
    }
  }
  return inputs;
}

}  // namespace pglz::test
