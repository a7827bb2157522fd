#pragma once

#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "core/formats/traces/byte_stream.h"

namespace phaselens {

// Reads JSON of any length, a piece at a time. It stands in for simdjson, which wants the whole document in
// memory and refuses what real traces have: raw control characters, bare quotes, and a missing end.
class JsonScanner {
 public:
  // Thrown where the text ends inside a piece.
  struct CutOff {};

  explicit JsonScanner(ByteStream& stream);

  // Calls read(), again from the same place if the buffer ran out under it. The views that it was given last
  // until the next piece. Every call below must be made inside one.
  template <class Read>
  auto piece(const Read& read) {
    allows_bare_quotes_ = false;
    for (const char* start = next_;; start = next_) {
      try {
        return read();
      } catch (const Starved&) {
        next_ = start;
        refill();
      } catch (const Malformed& fault) {
        if (std::exchange(allows_bare_quotes_, true)) fail_at(fault);
        next_ = start;
      }
    }
  }

  char peek() {
    while (static_cast<unsigned char>(*next_ - 1) < ' ') ++next_;
    if (next_ == end_) throw Starved();
    return *next_;
  }

  bool take(char wanted) { return peek() == wanted && ++next_ != nullptr; }

  void skip_byte_order_mark() {
    if (take('\xEF')) expect('\xBB'), expect('\xBF');
  }

  void expect(char wanted) {
    if (!take(wanted)) fail_syntax();
  }

  // With its escapes left in.
  std::string_view string() {
    expect('"');
    const char* start = next_;
    for (;;) {
      const auto* quote = static_cast<const char*>(std::memchr(next_, '"', end_ - next_));
      if (quote == nullptr) throw Starved();
      next_ = quote + 1;
      const char* slashes = quote;
      while (slashes[-1] == '\\') --slashes;
      if ((quote - slashes) % 2 == 0) return {start, quote};
    }
  }

  // A string's contents, or the text of any other value.
  std::string_view value();

  // The same for a member that holds a name, in which PyTorch may have left quotes unescaped.
  std::string_view name() { return allows_bare_quotes_ && peek() == '"' ? string_with_quotes() : value(); }

  // Calls read_value(key) for each member of an object.
  template <class ReadValue>
  void members(const ReadValue& read_value) {
    expect('{');
    while (!take('}')) {
      const std::string_view key = string();
      expect(':');
      read_value(key);
      take(',');
    }
  }

  [[noreturn]] void fail(std::string_view cause) const;
  std::string cut_off_warning() const;

 private:
  struct Starved {};
  struct Malformed {
    std::size_t byte = 0;
  };

  void refill();
  void skip_container();
  std::string_view string_with_quotes();
  bool is_at_end_of_member();
  [[noreturn]] void fail_syntax() const;
  [[noreturn]] void fail_at(const Malformed& fault) const;

  ByteStream& stream_;
  std::vector<char> buffer_;
  const char* next_;
  const char* end_;  // at a zero byte
  std::size_t bytes_before_ = 0;
  bool allows_bare_quotes_ = false;  // on the second try at a piece
};

// What a JSON string's contents stand for.
std::string unescape_json(std::string_view text);

}  // namespace phaselens
