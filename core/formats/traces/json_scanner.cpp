#include "core/formats/traces/json_scanner.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "core/base/text.h"

namespace phaselens {
namespace {

constexpr std::size_t kFirstBufferBytes = 1 << 20;
constexpr std::size_t kLargestPieceBytes = 128 << 20;
constexpr int kDeepestNesting = 200;

constexpr std::array<bool, 256> set_of(std::string_view characters) {
  std::array<bool, 256> set{true};
  for (const char character : characters) set[static_cast<unsigned char>(character)] = true;
  return set;
}

// Both hold the zero byte that ends the buffer.
constexpr std::array kEndsScalar = set_of(",]} \t\r\n");
constexpr std::array kStructural = set_of("\"[]{}");

}  // namespace

JsonScanner::JsonScanner(ByteStream& stream)
    : stream_(stream), buffer_(kFirstBufferBytes), next_(buffer_.data()), end_(next_) {}

void JsonScanner::refill() {
  const std::size_t kept = end_ - next_;
  bytes_before_ += next_ - buffer_.data();
  std::memmove(buffer_.data(), next_, kept);
  if (kept > buffer_.size() / 2) {
    if (buffer_.size() >= kLargestPieceBytes)
      fail(fmt::format("one of its values is longer than the limit of {} MiB", kLargestPieceBytes >> 21));
    buffer_.resize(2 * buffer_.size());
  }
  const std::size_t added = stream_.read(std::span(buffer_).subspan(kept, buffer_.size() - kept - 1));
  buffer_[kept + added] = 0;
  next_ = buffer_.data();
  end_ = next_ + kept + added;
  if (added == 0) throw CutOff();
}

std::string_view JsonScanner::value() {
  const char first = peek();
  if (first == '"') return string();
  const char* start = next_;
  if (first == '[' || first == '{') {
    skip_container();
    return {start, next_};
  }
  while (!kEndsScalar[static_cast<unsigned char>(*next_)]) ++next_;
  if (next_ == end_) throw Starved();
  if (next_ == start) fail_syntax();
  return {start, next_};
}

void JsonScanner::skip_container() {
  int depth = 0;
  do {
    while (!kStructural[static_cast<unsigned char>(*next_)]) ++next_;
    if (peek() == '"') {
      string();
      continue;
    }
    if (*next_ == 0) fail_syntax();
    depth += *next_ == '[' || *next_ == '{' ? 1 : -1;
    ++next_;
    if (depth > kDeepestNesting)
      fail(fmt::format("it is nested deeper than the limit of {} levels", kDeepestNesting));
  } while (depth > 0);
}

// Bare quotes come in pairs, on one line.
std::string_view JsonScanner::string_with_quotes() {
  const char* start = next_ + 1;
  for (string(); !is_at_end_of_member(); string()) {
    const std::string_view rest(next_, end_);
    const std::size_t closing = rest.find_first_of("\"\n");
    if (closing == std::string_view::npos) throw Starved();
    if (rest[closing] != '"') fail_syntax();
    next_ += closing;
  }
  return {start, next_ - 1};
}

bool JsonScanner::is_at_end_of_member() {
  const char* start = next_;
  bool is_end = false;
  if (take('}')) {
    is_end = std::string_view(",]}").find(peek()) != std::string_view::npos;
  } else if (take(',') && peek() == '"') {
    string();
    is_end = peek() == ':';
  }
  next_ = start;
  return is_end;
}

void JsonScanner::fail_syntax() const { throw Malformed{bytes_before_ + (next_ - buffer_.data())}; }

void JsonScanner::fail_at(const Malformed& fault) const {
  fail(fmt::format("it is not valid JSON at byte {}", fault.byte));
}

void JsonScanner::fail(std::string_view cause) const {
  throw Error(
      fmt::format("{}: {}. Open a recording, or a trace from PyTorch, JAX, TensorFlow, Nsight Systems, "
                  "ONNX Runtime, trtexec or another profiler that writes Chrome's format.",
                  stream_.path(), cause));
}

std::string JsonScanner::cut_off_warning() const {
  return stream_.path() + ": it is cut off, so the figures cover only the events before the cut.";
}

std::string unescape_json(std::string_view text) {
  std::string printable = shorten(text, text.size());
  if (printable.find('\\') == std::string::npos) return printable;
  const auto parsed = nlohmann::json::parse('"' + printable + '"', nullptr, false);
  return parsed.is_string() ? parsed.get<std::string>() : printable;
}

}  // namespace phaselens
