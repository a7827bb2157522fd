#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <utility>

namespace phaselens {

// Field numbers, from onnx.proto.
inline constexpr int kModelGraph = 7;
inline constexpr int kGraphNode = 1;

// Walks protocol buffer messages, and seeks past the weights.
class MessageReader {
 public:
  struct Damaged {};

  explicit MessageReader(const std::string& path) : file_(path, std::ios::binary | std::ios::ate) {
    if (file_) size_ = static_cast<std::uint64_t>(file_.tellg());
    file_.seekg(0);
  }

  std::uint64_t size() const { return size_; }

  // Calls read(field, value) for the next `length` bytes. For a string or a message, the value is its length.
  template <class Read>
  void fields(std::uint64_t length, const Read& read) {
    constexpr int kVarint = 0, kEightBytes = 1, kDelimited = 2, kFourBytes = 5;
    for (const std::uint64_t end = place_ + length; place_ < end;) {
      const std::uint64_t tag = varint();
      const auto wire = static_cast<int>(tag & 7);
      if (tag < 8 || (wire > kDelimited && wire != kFourBytes)) throw Damaged();
      if (wire == kEightBytes || wire == kFourBytes) {
        move_to(place_ + (wire == kFourBytes ? 4 : 8));
        continue;
      }
      const std::uint64_t value = varint();
      const std::uint64_t next = place_ + (wire == kVarint ? 0 : value);
      read(static_cast<int>(tag >> 3), value);
      if (next < place_ || next > end) throw Damaged();
      move_to(next);
    }
  }

  std::string text(std::uint64_t length) {
    if (length > size_ - place_) throw Damaged();
    std::string bytes(length, 0);
    file_.read(bytes.data(), static_cast<std::streamsize>(length));
    place_ += length;
    return bytes;
  }

  // A key and its value, as in a model's or a node's metadata.
  std::pair<std::string, std::string> entry(std::uint64_t length) {
    std::pair<std::string, std::string> both;
    fields(length,
           [&](int field, std::uint64_t bytes) { (field == 1 ? both.first : both.second) = text(bytes); });
    return both;
  }

 private:
  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && place_++ < size_; shift += 7) {
      const auto byte = static_cast<std::uint64_t>(file_.get());
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    throw Damaged();
  }

  void move_to(std::uint64_t place) {
    constexpr std::uint64_t kWorthASeek = 4096;
    if (place > size_) throw Damaged();
    const auto distance = static_cast<std::streamoff>(place - place_);
    place - place_ < kWorthASeek ? file_.ignore(distance) : file_.seekg(distance, std::ios::cur);
    place_ = place;
  }

  std::ifstream file_;
  std::uint64_t size_ = 0;
  std::uint64_t place_ = 0;
};

}  // namespace phaselens
