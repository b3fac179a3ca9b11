// Any bytes as text: every kernel answers as the plain routines do.
#include "fuzz/targets.hpp"
#include "support/text_routines.hpp"

namespace pglz::fuzz {

void fuzz_text(Choices choices) {
  choices.select_any_kernel();
  const test::Edge edge = choices.flag() ? test::Edge::start : test::Edge::end;
  test::TextArguments arguments;
  arguments.fold_ascii = choices.flag();
  arguments.count = choices.size(16);
  for (std::uint8_t& byte : arguments.bytes) byte = choices.byte();
  for (std::size_t size = choices.size(7); size != 0; --size) {
    arguments.word += static_cast<char>(choices.byte());
  }
  const test::TextAnswers answers = test::text_answers(choices.rest(), arguments, edge);
  ENSURE(select_kernel("careful"));
  ENSURE(answers == test::text_answers(choices.rest(), arguments, edge));
}

}  // namespace pglz::fuzz
