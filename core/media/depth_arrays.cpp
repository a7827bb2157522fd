// Depth in NumPy's .npy and .npz.

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/npz.h"
#include "core/media/frame_names.h"
#include "core/media/stored_depth.h"

namespace phaselens {
namespace {

constexpr std::size_t kMostMaps = std::size_t{1} << 30;

// As [items, height, width].
Shape stack_shape(const std::string& path, const Shape& stored) {
  Shape shape = stored;
  if (shape.size() == 4 && shape[1] == 1)
    shape.erase(shape.begin() + 1);
  else if (shape.size() > 2 && shape.back() == 1)
    shape.pop_back();
  else if (shape.size() == 3 && (shape.back() == 3 || shape.back() == 4))
    refuse_as_colored(path);
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  if (shape.size() != 3 || shape[0] > kMostMaps) {
    throw Error(
        fmt::format("{}: its shape {} is not depth. Save it as [H, W], or [N, H, W] for several frames.",
                    path, describe_shape(stored)));
  }
  return shape;
}

NpyFile choose_array(const std::string& path, bool wants_truth) {
  const NpzFile archive(path);
  std::vector<std::string> names = archive.names();
  // Each step narrows the choice, unless that leaves none.
  const auto prefer = [&](const auto& is_wanted) {
    if (std::ranges::any_of(names, is_wanted)) std::erase_if(names, std::not_fn(is_wanted));
  };
  prefer([](const std::string& name) { return names_depth(name); });
  prefer([&](const std::string& name) { return names_truth(name) == wants_truth; });
  prefer([&](const std::string& name) { return frame_key(name).empty(); });
  prefer([&](const std::string& name) { return to_lower(name).starts_with("sparse") != wants_truth; });
  if (names.size() == 1) return archive.array(names.front());
  throw Error(fmt::format("{}: it is not clear which of its arrays is the depth: {}. Name only one 'depth'.",
                          path, shorten(join(archive.names(), ", "), 200)));
}

}  // namespace

StoredStack open_depth_arrays(const std::string& path, bool wants_truth) {
  const NpyFile file = is_npy_file(path) ? NpyFile(path) : choose_array(path, wants_truth);
  const Shape shape = stack_shape(path, file.shape());
  if (file.type().ends_with('1')) refuse_as_8_bit(path);
  const Size size = checked_depth_size(path, static_cast<double>(shape[2]), static_cast<double>(shape[1]));
  return {static_cast<int>(shape[0]), [file, size](int item) {
            StoredDepth stored{Image<float>(size), !file.type().starts_with('f')};
            file.read(item * size.area(), {stored.values.view().data, size.area()});
            if (file.type() == "f2") stored.marks.push_back(kLargestHalf);
            return stored;
          }};
}

}  // namespace phaselens
