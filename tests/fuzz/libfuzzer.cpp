// The entry point for libFuzzer. PGLZ_FUZZ_TARGET in the environment names the target.
#include "fuzz/targets.hpp"

namespace {

const pglz::fuzz::Target& chosen_target() {
  const char* name = std::getenv("PGLZ_FUZZ_TARGET");
  for (const auto& target : pglz::fuzz::targets) {
    if (name != nullptr && target.name == name) return target;
  }
  std::fputs("PGLZ_FUZZ_TARGET must name a folder of corpus/fuzz\n", stderr);
  std::_Exit(2);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const pglz::fuzz::Target& target = chosen_target();
  target.run(pglz::fuzz::Choices({data, size}));
  return 0;
}
