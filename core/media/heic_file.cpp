// A phone's photo, read by libheif.

#include <fmt/core.h>
#include <libheif/heif.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/input_file.h"
#include "core/media/picture_limits.h"
#include "core/media/still_pictures.h"

namespace phaselens {

Image<Rgb> read_heic(const std::string& path) {
  const auto require = [&](const heif_error& result) {
    if (result.code == heif_error_Ok) return;
    const bool is_healthy = result.code == heif_error_Unsupported_feature;
    throw Error(
        fmt::format("{}: {} ({}). {}", path,
                    is_healthy ? "this kind of HEIF picture is not read" : "the HEIF picture cannot be read",
                    shorten(trim(result.message), 120),
                    is_healthy ? "Save it as JPEG or PNG." : "Check that it was copied whole."));
  };
  const std::string bytes = read_whole_file(path);
  const std::unique_ptr<heif_context, decltype(&heif_context_free)> file(heif_context_alloc(),
                                                                         heif_context_free);
  require(heif_context_read_from_memory_without_copy(file.get(), bytes.data(), bytes.size(), nullptr));
  heif_image_handle* primary = nullptr;
  require(heif_context_get_primary_image_handle(file.get(), &primary));
  const std::shared_ptr<heif_image_handle> primary_owner(primary, heif_image_handle_release);
  require_workable_size(path, {heif_image_handle_get_width(primary), heif_image_handle_get_height(primary)});

  const std::unique_ptr<heif_decoding_options, decltype(&heif_decoding_options_free)> options(
      heif_decoding_options_alloc(), heif_decoding_options_free);
  options->convert_hdr_to_8bit = 1;
  heif_image* image = nullptr;
  require(
      heif_decode_image(primary, &image, heif_colorspace_RGB, heif_chroma_interleaved_RGB, options.get()));
  const std::shared_ptr<heif_image> image_owner(image, heif_image_release);
  int stride = 0;
  const std::uint8_t* pixels = heif_image_get_plane_readonly(image, heif_channel_interleaved, &stride);
  if (pixels == nullptr) throw std::bad_alloc();
  const ImageView<const Rgb> decoded{reinterpret_cast<const Rgb*>(pixels),
                                     heif_image_get_width(image, heif_channel_interleaved),
                                     heif_image_get_height(image, heif_channel_interleaved), stride};
  Image<Rgb> picture(decoded.size());
  for (int y = 0; y < decoded.height; ++y) std::copy_n(decoded.row(y), decoded.width, picture.view().row(y));
  return picture;
}

}  // namespace phaselens
