#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace phaselens {

using Shape = std::vector<std::size_t>;

// "[2, 3, 4]".
std::string describe_shape(const Shape& shape);

bool is_npy_file(const std::string& path);

// A NumPy array of any plain number type, in either byte order and either memory order. Values are read as
// they are asked for, by any thread. Failures throw Error, naming the file, as when it has been saved over.
class NpyFile {
 public:
  explicit NpyFile(const std::string& path);
  // From a file's bytes, as an archive holds them. `name` stands for it in messages.
  NpyFile(const std::string& name, std::string bytes);

  const Shape& shape() const { return shape_; }
  // A letter and a number of bytes, as NumPy has it: "f4".
  std::string_view type() const { return type_; }

  // Fills `out` with the values from `first` on, counted in C order.
  void read(std::size_t first, std::span<float> out) const;

 private:
  class Bytes;

  void read_header(const std::string& name);
  void gather_items(std::size_t first, std::span<char> items) const;

  std::shared_ptr<Bytes> bytes_;
  std::size_t data_start_ = 0;
  Shape shape_;
  std::string_view type_;
  std::size_t item_bytes_ = 0;
  bool is_fortran_order_ = false;
  bool is_big_endian_ = false;
  void (*to_floats_)(const char* items, std::span<float> out) = nullptr;
};

// All that comes before the values of an array in C order. The type is as NumPy writes it.
std::string npy_header(const Shape& shape, std::string_view type = "<f4");

// A whole file that lists the texts, and back. Nothing if the bytes are not such a list.
std::string npy_of_texts(std::span<const std::string> texts);
std::optional<std::vector<std::string>> texts_of_npy(std::string_view bytes);

}  // namespace phaselens
