// Any bytes as a jsonb value: look-ups stay inside it, and find all of one that validates.
#include "pglz/jsonb.hpp"

#include "fuzz/targets.hpp"
#include "support/buffers.hpp"

namespace pglz::fuzz {
namespace {

using test::Buffer;

struct Explorer {
  ConstBytes value;
  toast::ByteOrder order;
  toast::Reader reader{};
  bool valid = false;
  std::vector<Buffer> texts{};
  int budget = 100;

  void explore(const Result& result, const jsonb::Node& node) {
    ENSURE(result || (!valid && result.status == Status::damaged_jsonb));
    if (node.type == jsonb::Type::absent || --budget < 0) return;
    ENSURE(node.offset + node.size <= value.size());
    Buffer part(node.size + jsonb::extract_overhead);
    const Result extracted = jsonb::extract(reader, node, part);
    ENSURE(extracted);
    part.resize(extracted.size);
    ENSURE(!valid || jsonb::validate(part, order));
    bool found_part = false;
    (void)jsonb::contains(value, part, found_part, order);
    const Result compared = jsonb::contains(part, part, found_part, order);
    ENSURE(!valid || found_part || compared.status == Status::too_large);

    jsonb::Node child;
    for (const std::int64_t index : {0, 1, 33, -1, -2}) {
      const Result found = jsonb::find_element(reader, node, index, child);
      explore(found, child);
    }
    for (const Buffer& key : texts) {
      const Result found = jsonb::find_key(reader, node, key, child);
      explore(found, child);
    }
  }
};

/// The first few keys and strings of a valid value, to look for.
std::vector<Buffer> quoted_texts(ConstBytes value, toast::ByteOrder order) {
  Buffer start;
  const auto keep = [](void* context, ConstBytes piece) {
    static_cast<Buffer*>(context)->assign(piece.begin(), piece.end());
    return false;
  };
  (void)jsonb::print(value, {keep, &start}, order);
  std::vector<Buffer> texts;
  bool inside = false;
  for (const std::uint8_t byte : start) {
    if (byte == '"') {
      inside = !inside && texts.size() < 8;
      if (inside) texts.emplace_back();
    } else if (inside) {
      texts.back().push_back(byte);
    }
  }
  return texts;
}

}  // namespace

void fuzz_jsonb(Choices choices) {
  const auto order = choices.flag() ? toast::ByteOrder::big : toast::ByteOrder::little;
  const std::size_t threshold = choices.flag() ? 0 : toast::default_threshold;
  const bool compressed = choices.flag();
  const Buffer value(choices.rest().begin(), choices.rest().end());

  Explorer explorer{value, order};
  const auto is_not_ascii = [](void* /*context*/, ConstBytes text) {
    ENSURE(std::ranges::any_of(text, [](std::uint8_t byte) { return byte > INT8_MAX; }));
    return true;
  };
  explorer.valid = static_cast<bool>(jsonb::validate(value, order, {.accept_text = is_not_ascii}));
  explorer.texts = quoted_texts(value, order);
  explorer.texts.emplace_back();

  toast::StoreOptions how{.byte_order = order, .threshold = threshold};
  how.compression.level = Level::fast;
  if (!compressed) how.compression.strategy->max_input_size = 0;
  Buffer stored(toast::store_bound(value.size()));
  toast::Header header;
  stored.resize(toast::store(value, stored, header, how).size);
  const ConstBytes joined = ConstBytes(stored).subspan(header.datum_size);
  const Source::Read copy = [](void* context, std::size_t offset, void* buffer, std::size_t size) {
    std::copy_n(static_cast<const std::uint8_t*>(context) + offset, size,
                static_cast<std::uint8_t*>(buffer));
    return true;
  };
  ENSURE(explorer.reader.open(stored, {joined.size(), copy, stored.data() + header.datum_size},
                              {.byte_order = order}));
  jsonb::Node root;
  const Result found = jsonb::root(explorer.reader, root);
  explorer.explore(found, root);
}

}  // namespace pglz::fuzz
