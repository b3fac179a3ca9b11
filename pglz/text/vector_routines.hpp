#pragma once

#include "text/vector_escape.hpp"
#include "text/vector_search.hpp"

namespace pglz::text {

template <class Isa, class Search = VectorSearch<Isa>, class Escape = VectorEscape<Isa>>
inline constexpr Routines vector_routines = {Search::ascii_size, Search::skip_utf8, Search::find,
                                             Search::find_any,   Escape::json,      Escape::copy,
                                             Escape::csv,        Escape::hex};

}  // namespace pglz::text
