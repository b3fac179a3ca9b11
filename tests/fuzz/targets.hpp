// The fuzz targets. Each aborts if the library breaks a promise on its input.
#pragma once

#include <string_view>

#include "fuzz/choices.hpp"
#include "pglz/encode.hpp"

namespace pglz::fuzz {

void fuzz_decode(Choices choices);
void fuzz_streaming(Choices choices);
void fuzz_slice(Choices choices);
void fuzz_index(Choices choices);
void fuzz_toast(Choices choices);
void fuzz_salvage(Choices choices);
void fuzz_jsonb_text(Choices choices);
void fuzz_text(Choices choices);
void fuzz_heap(Choices choices);
void fuzz_jsonb(Choices choices);
void fuzz_value_input(Choices choices);
void fuzz_copy_input(Choices choices);
void fuzz_round_trip(Choices choices, Level level);

struct Target {
  /// Also that of its folder in corpus/fuzz.
  std::string_view name;
  void (*run)(Choices choices);
};

inline constexpr Target targets[] = {
    {"decode", fuzz_decode},
    {"streaming", fuzz_streaming},
    {"slice", fuzz_slice},
    {"index", fuzz_index},
    {"toast", fuzz_toast},
    {"salvage", fuzz_salvage},
    {"jsonb-text", fuzz_jsonb_text},
    {"text", fuzz_text},
    {"heap", fuzz_heap},
    {"jsonb", fuzz_jsonb},
    {"value-input", fuzz_value_input},
    {"copy-input", fuzz_copy_input},
    {"fast", [](Choices choices) { fuzz_round_trip(choices, Level::fast); }},
    {"balanced", [](Choices choices) { fuzz_round_trip(choices, Level::balanced); }},
    {"best", [](Choices choices) { fuzz_round_trip(choices, Level::best); }},
    {"postgres", [](Choices choices) { fuzz_round_trip(choices, Level::postgres); }},
};

}  // namespace pglz::fuzz
