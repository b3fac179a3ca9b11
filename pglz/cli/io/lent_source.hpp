#pragma once

#include <functional>

#include "failure.hpp"
#include "pglz/source.hpp"

namespace pglz::cli {

/// Lends the library a read function that may throw. Pass each result to check().
class LentSource : public Callbacks {
 public:
  /// Returns false for bytes that aren't there.
  using Read = std::function<bool(std::size_t offset, MutableBytes buffer)>;

  explicit LentSource(Read read) : read_(std::move(read)) {}

  [[nodiscard]] Source first(std::size_t size) { return {size, fetch, this}; }

 private:
  static bool fetch(void* context, std::size_t offset, void* buffer, std::size_t size) {
    auto& self = *static_cast<LentSource*>(context);
    bool found = false;
    return self.run([&] { found = self.read_(offset, {buffer, size}); }) && found;
  }

  Read read_;
};

}  // namespace pglz::cli
