#pragma once

#include "core/formats/calibration.h"
#include "core/formats/scan_file.h"

namespace phaselens {

// Each puts a scan's points on their nearest pixels, where the nearest point wins. In metres, with 0 for
// none. They throw Error, naming the file.

// Points that are on the camera's own axes need only its matrix.
Image<float> project_scan(const std::string& path, const std::string& calibration_path, int camera,
                          Size picture);

// For a scan with no picture: as its calibration's camera sees it, or else one that looks ahead from the
// scanner.
Image<float> view_scan(const std::string& path, const std::string& calibration_path,
                       std::optional<Size> fitted_to = {});

// These look where KITTI keeps a scan's other files, and beside it. Empty if there is none.
std::string find_calibration_for(const std::string& scan);
std::string find_picture_for(const std::string& scan);

}  // namespace phaselens
