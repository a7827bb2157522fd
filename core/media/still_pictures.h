#pragma once

#include "core/media/clip.h"

// Pictures that FFmpeg reads wrongly or not at all, and deep grey ones. All throw Error, naming the file.

namespace phaselens {

// A TIFF's pages or a HEIC's main picture. Null for another kind of file.
std::shared_ptr<const Clip> open_tiff_or_heic(const std::string& path, GreyRange wanted);

// An image file's first picture, upright. Without a range, deep values are taken to fill their type.
Frame read_picture(const std::string& path, std::optional<GreyRange> range);

// Nothing unless it needs a range.
std::optional<DeepPicture> read_deep_picture(const std::string& path);

// Whether the header of a PNG, PGM or TIFF shows one channel of more than 8 bits.
bool holds_deep_grey(const std::string& path);

// As the photo is meant to be shown: turned and cropped.
Image<Rgb> read_heic(const std::string& path);

}  // namespace phaselens
