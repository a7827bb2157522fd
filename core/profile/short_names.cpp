#include "core/profile/short_names.h"

#include <algorithm>
#include <cctype>

#include "core/base/text.h"

namespace phaselens {
namespace {

bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }

std::size_t common_length(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

}  // namespace

std::string plain_kernel_name(std::string_view name) {
  if (!name.starts_with("void ")) return std::string(name);
  std::string plain;
  int depth = 0;
  for (name.remove_prefix(5); !name.empty();) {
    const auto skip = [&](std::string_view part) {
      const bool is_next = name.starts_with(part);
      if (is_next) name.remove_prefix(part.size());
      return is_next;
    };
    if (skip("(anonymous namespace)::") || skip("<unnamed>::") || skip("(int)") || skip("(bool)")) continue;
    if (!plain.empty() && is_in_word(plain.back()) && skip("::")) {
      while (!plain.empty() && is_in_word(plain.back())) plain.pop_back();
      continue;
    }
    if (name[0] == '(' && depth == 0) break;
    depth += static_cast<int>(name[0] == '<') - static_cast<int>(name[0] == '>');
    plain += name[0];
    name.remove_prefix(1);
  }
  return plain;
}

std::vector<std::string> shorten_apart(std::span<const std::string> names, std::size_t width) {
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    std::size_t shared = 0;
    for (const std::string& other : names) {
      if (other != name) shared = std::max(shared, common_length(name, other));
    }
    if (shared < width || name.size() <= width) {
      shown.push_back(shorten(name, width));
      continue;
    }
    const std::size_t head = width / 2;
    std::size_t from = shared;
    while (from > 0 && shared - from < head / 2 && is_in_word(name[from - 1])) --from;
    while (from < name.size() && (name[from] & 0xC0) == 0x80) ++from;
    shown.push_back(shorten(name, head) + shorten(std::string_view(name).substr(from), width - head - 1));
  }
  return shown;
}

}  // namespace phaselens
