// Prints the library's version after a round trip.
#include <array>
#include <cstdio>
#include <pglz/pglz.hpp>
#include <string_view>

int main() {
  constexpr std::string_view text = "one fish, two fish, one fish, two fish, one fish, two fish";
  std::array<char, 2 * text.size()> stream{};
  std::array<char, text.size()> restored{};

  pglz::Result result = pglz::Compressor({.level = pglz::Level::postgres}).compress(text, stream);
  if (result) result = pglz::decompress({stream.data(), result.size}, restored);
  if (!result || std::string_view(restored.data(), restored.size()) != text) {
    std::fprintf(stderr, "the round trip failed: %s\n", pglz::describe(result.status));
    return 1;
  }
  std::puts(pglz::version());
}
