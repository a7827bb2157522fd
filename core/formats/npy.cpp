#include "core/formats/npy.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/input_file.h"
#include "core/formats/npy_text_list.h"

namespace phaselens {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr auto kNowhere = std::string_view::npos;

template <class Number>
float read_number(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return static_cast<float>(number);
}

float read_half(const char* bytes) {
  const auto bits = static_cast<int>(read_number<std::uint16_t>(bytes));
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

template <std::size_t kBytes, float (*kRead)(const char*)>
void read_each(const char* items, std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = kRead(items + i * kBytes);
}

template <class Number>
constexpr auto kReadAll = read_each<sizeof(Number), read_number<Number>>;

struct ItemType {
  std::string_view name;
  void (*to_floats)(const char*, std::span<float>);
};

constexpr std::array<ItemType, 12> kItemTypes{{{"f2", read_each<2, read_half>},
                                               {"f4", kReadAll<float>},
                                               {"f8", kReadAll<double>},
                                               {"b1", kReadAll<std::uint8_t>},
                                               {"u1", kReadAll<std::uint8_t>},
                                               {"u2", kReadAll<std::uint16_t>},
                                               {"u4", kReadAll<std::uint32_t>},
                                               {"u8", kReadAll<std::uint64_t>},
                                               {"i1", kReadAll<std::int8_t>},
                                               {"i2", kReadAll<std::int16_t>},
                                               {"i4", kReadAll<std::int32_t>},
                                               {"i8", kReadAll<std::int64_t>}}};

// What follows the key in the header, which is a Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  return colon == kNowhere ? std::string_view() : trim(header.substr(colon + 1));
}

std::optional<Shape> parse_shape(std::string_view text) {
  if (!text.starts_with('(') || text.find(')') == kNowhere) return std::nullopt;
  Shape shape;
  for (text = text.substr(1, text.find(')') - 1); !(text = trim(text)).empty();) {
    if (std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back()).ec != std::errc())
      return std::nullopt;
    text.remove_prefix(std::min(text.find(','), text.size() - 1) + 1);
  }
  return shape;
}

std::string list_sides(const Shape& shape) {
  std::vector<std::string> sides(shape.size());
  std::ranges::transform(shape, sides.begin(), [](std::size_t side) { return std::to_string(side); });
  return join(sides, ", ");
}

}  // namespace

std::string describe_shape(const Shape& shape) { return '[' + list_sides(shape) + ']'; }

bool is_npy_file(const std::string& path) {
  std::array<char, kMagic.size()> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return std::string_view(start.data(), start.size()) == kMagic;
}

// A file is read and never mapped: a mapping ends the program when another one cuts the file short.
class NpyFile::Bytes {
 public:
  explicit Bytes(std::string path)
      : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0 || fstat(descriptor_, &when_opened_) != 0) fail(std::strerror(errno));
  }
  Bytes(std::string name, std::string bytes) : path_(std::move(name)), loaded_(std::move(bytes)) {}
  ~Bytes() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;

  std::size_t size() const { return descriptor_ >= 0 ? when_opened_.st_size : loaded_.size(); }

  // Fewer at the end of the file.
  std::string read(std::size_t offset, std::size_t count) const {
    std::string bytes(std::min(count, size() - offset), 0);
    read_into(offset, bytes);
    return bytes;
  }

  void read_into(std::size_t offset, std::span<char> bytes) const {
    if (offset + bytes.size() > size()) throw std::out_of_range("read past the end of an array");
    if (descriptor_ < 0) {
      loaded_.copy(bytes.data(), bytes.size(), offset);
      return;
    }
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t got =
          pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (got == 0) fail(kChanged);
      if (got < 0 && errno != EINTR) fail(std::strerror(errno));
      done += std::max<ssize_t>(got, 0);
    }
    struct stat now{};
    if (fstat(descriptor_, &now) != 0 || version_of(now) != version_of(when_opened_)) fail(kChanged);
  }

  const std::string& whole() {
    const std::scoped_lock lock(mutex_);
    if (!loaded_.empty()) return loaded_;
    if (static_cast<double>(size()) > usable_memory_bytes() / 2)
      fail("in Fortran order it must fit in half the memory. Save it with numpy.ascontiguousarray");
    return loaded_ = read(0, size());
  }

 private:
  static constexpr std::string_view kChanged = "it has changed since it was opened. Open it again";

  static std::array<std::int64_t, 3> version_of(const struct stat& file) {
    return {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(fmt::format("{}: cannot be read: {}.", path_, cause));
  }

  std::string path_;
  int descriptor_ = -1;
  struct stat when_opened_{};
  std::mutex mutex_;
  std::string loaded_;
};

NpyFile::NpyFile(const std::string& path) {
  require_readable_file(path);
  bytes_ = std::make_shared<Bytes>(path);
  read_header(path);
}

NpyFile::NpyFile(const std::string& name, std::string bytes)
    : bytes_(std::make_shared<Bytes>(name, std::move(bytes))) {
  read_header(name);
}

void NpyFile::read_header(const std::string& name) {
  constexpr std::size_t kLongestLead = 12;
  constexpr std::uint32_t kLongestHeader = 1 << 20;
  const auto refuse = [&](std::string_view cause) { return Error(fmt::format("{}: {}.", name, cause)); };
  const std::string lead = bytes_->read(0, kLongestLead);
  if (lead.size() < kLongestLead || !lead.starts_with(kMagic))
    throw refuse("not a .npy file. Save it with numpy.save");
  const std::size_t header_start = lead[6] == 1 ? 10 : kLongestLead;
  std::uint32_t header_size = 0;
  std::memcpy(&header_size, &lead[8], header_start - 8);
  if (header_size > kLongestHeader) throw refuse("its header is damaged. Save it again");
  const std::string header = bytes_->read(header_start, header_size);
  const std::optional<Shape> shape = parse_shape(value_of(header, "shape"));
  const std::string_view quoted_type = value_of(header, "descr");
  if (!shape || quoted_type.size() < 5) throw refuse("its header is damaged. Save it again");

  const auto type = std::ranges::find(kItemTypes, quoted_type.substr(2, 2), &ItemType::name);
  if (type == kItemTypes.end() || quoted_type[4] != quoted_type[0])
    throw refuse("it does not hold plain real numbers. Save it as float32");
  shape_ = *shape;
  type_ = type->name;
  to_floats_ = type->to_floats;
  item_bytes_ = type->name[1] - '0';
  is_big_endian_ = quoted_type[1] == '>';
  is_fortran_order_ = value_of(header, "fortran_order").starts_with("True");
  data_start_ = header_start + header.size();

  auto needed = static_cast<double>(item_bytes_);
  for (const std::size_t side : shape_) needed *= static_cast<double>(side);
  if (needed == 0) throw refuse(fmt::format("its shape {} is empty", describe_shape(shape_)));
  if (needed > static_cast<double>(bytes_->size() - data_start_)) {
    throw refuse(fmt::format("it is too short for its shape {}. Check that it was copied whole",
                             describe_shape(shape_)));
  }
}

// In Fortran order, neighbours in C order lie all over the file.
void NpyFile::gather_items(std::size_t first, std::span<char> items) const {
  const char* data = bytes_->whole().data() + data_start_;
  const std::size_t side = shape_.empty() ? 1 : shape_.back();
  const std::size_t stride = std::reduce(shape_.begin(), shape_.end(), item_bytes_, std::multiplies()) / side;
  const char* item = nullptr;
  for (std::size_t done = 0, index = first, left_in_row = 0; done < items.size();
       done += item_bytes_, ++index, --left_in_row) {
    if (left_in_row > 0) {
      item += stride;
    } else {
      std::size_t position = 0;
      for (std::size_t axis = shape_.size(), rest = index; axis-- > 0; rest /= shape_[axis])
        position = position * shape_[axis] + rest % shape_[axis];
      item = data + position * item_bytes_;
      left_in_row = side - index % side;
    }
    std::memcpy(&items[done], item, item_bytes_);
  }
}

void NpyFile::read(std::size_t first, std::span<float> out) const {
  if (type_ == "f4" && !is_big_endian_ && !is_fortran_order_) {
    bytes_->read_into(data_start_ + first * item_bytes_,
                      {reinterpret_cast<char*>(out.data()), out.size_bytes()});
    return;
  }
  constexpr std::size_t kValuesPerPiece = 1 << 14;
  std::string piece;
  for (std::size_t done = 0; done < out.size(); done += kValuesPerPiece) {
    const std::size_t count = std::min(kValuesPerPiece, out.size() - done);
    piece.resize(count * item_bytes_);
    if (is_fortran_order_) {
      gather_items(first + done, piece);
    } else {
      bytes_->read_into(data_start_ + (first + done) * item_bytes_, piece);
    }
    for (std::size_t at = 0; is_big_endian_ && at < piece.size(); at += item_bytes_)
      std::reverse(&piece[at], &piece[at + item_bytes_]);
    to_floats_(piece.data(), out.subspan(done, count));
  }
}

std::string npy_header(const Shape& shape, std::string_view type) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kLeadBytes = 10;
  std::string text =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}", type, list_sides(shape));
  text.append(kAlignment - 1 - (kLeadBytes + text.size()) % kAlignment, ' ') += '\n';
  const std::array<char, 4> version_and_size{1, 0, static_cast<char>(text.size() & 0xFF),
                                             static_cast<char>(text.size() >> 8)};
  return std::string(kMagic).append(version_and_size.data(), version_and_size.size()) + text;
}

std::optional<NpyTextList> find_text_list(std::string_view bytes) {
  const std::size_t header_end = bytes.find('\n', bytes.find('}'));
  if (!bytes.starts_with(kMagic) || header_end == kNowhere) return std::nullopt;
  const std::string_view type = value_of(bytes.substr(0, header_end), "descr");
  const std::optional<Shape> shape = parse_shape(value_of(bytes.substr(0, header_end), "shape"));
  std::size_t width = 0;
  if (type.starts_with("'<U")) std::from_chars(type.data() + 3, type.data() + type.size(), width);
  bytes.remove_prefix(header_end + 1);
  if (width == 0 || !shape || shape->size() != 1 || shape->front() > bytes.size() / sizeof(char32_t) / width)
    return std::nullopt;
  return NpyTextList{shape->front(), width, bytes};
}

}  // namespace phaselens
