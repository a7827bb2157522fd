#include "cuda/runtime/device_frames.h"

#include <cstring>
#include <utility>

#include "cuda/runtime/surface_module.h"

namespace phaselens {
namespace {

const Activity kStage{Phase::host, "input", "stage frame"};
const Lane kStagerLane{"stager", LaneKind::worker};
const Label kUploadName = "upload frame";

std::uint8_t* pack_plane(const Plane& plane, std::uint8_t* out) {
  for (int y = 0; y < plane.height; ++y, out += plane.width) std::memcpy(out, plane.row(y), plane.width);
  return out;
}

std::size_t packed_bytes(const Frame& frame, bool with_color) {
  return frame.size().area() + (with_color ? 2 * frame.u.size().area() : 0);
}

void stage(const Frame& frame, bool with_color, const Buffer& staged, Recorder& recorder, const Lane& lane,
           int step) {
  ScopedSpan span(recorder, kStage, lane, step);
  span.set_bytes(packed_bytes(frame, with_color));
  std::uint8_t* chroma = pack_plane(frame.y, staged.host<std::uint8_t>());
  if (with_color) pack_plane(frame.v, pack_plane(frame.u, chroma));
}

}  // namespace

// The pool may give more than was asked for, so neither buffer's size tells the other's.
void DeviceFrames::reserve(Slot& slot, std::size_t bytes, bool is_uploaded) {
  if (is_uploaded) device_.reserve(slot.staged, bytes, staging_);
  device_.reserve(slot.on_device, bytes);
  slot.frame.planes = slot.on_device.device();
}

// It writes to a slot whose last frame was finished before the frame ahead of this one was taken.
Backend::Stager DeviceFrames::make_stager(bool with_color) {
  const std::size_t last_sent = has_next_ ? slot_after(current_) : current_;
  if (slots_[last_sent].surface) return {};
  return [this, with_color, slot = last_sent](const Frame& frame, int step) mutable {
    slot = slot_after(slot);
    const Buffer& staged = slots_[slot].staged;
    if (frame.surface || staged.size() < packed_bytes(frame, with_color)) return false;
    stage(frame, with_color, staged, device_.recorder(), kStagerLane, step);
    return true;
  };
}

void DeviceFrames::send(const Frame& frame, int step, bool with_color, bool is_staged) {
  const std::size_t bytes = packed_bytes(frame, with_color);
  // All at once, so that no warm step allocates.
  for (Slot& slot : slots_) {
    if (slot.on_device.size() == 0) reserve(slot, bytes, !frame.surface);
  }
  Slot& slot = slots_[slot_after(current_)];
  reserve(slot, bytes, !frame.surface);
  slot.frame.size = frame.size();
  slot.frame.chroma_size = frame.u.size();
  slot.surface = frame.surface;
  slot.with_color = with_color;
  has_next_ = true;
  if (frame.surface) {
    if (!frame.surface->unpack && unpack_.threads == 0)
      device_.load(unpack_, surface_module(), "unpack_surface", portable::kSurfaceThreads, kStage.stage);
    return;
  }
  if (!is_staged) stage(frame, with_color, slot.staged, device_.recorder(), driver_lane(), step);
  last_upload_ = device_.upload_ahead(slot.on_device, slot.staged, bytes, step, kStage.stage, kUploadName);
}

void DeviceFrames::advance() {
  if (!std::exchange(has_next_, false)) return;
  current_ = slot_after(current_);
  const Slot& slot = slots_[current_];
  if (!slot.surface) {
    device_.compute_after(last_upload_);
    return;
  }
  if (slot.surface->unpack) {
    slot.surface->unpack(slot.frame.planes.handle, slot.with_color);
    return;
  }
  const auto [width, height] = slot.frame.size;
  const std::size_t bytes = slot.with_color ? slot.frame.bytes_with_color() : slot.frame.size.area();
  device_.launch(unpack_, Blocks{divide_up(width, portable::kSurfaceThreads), height}.moving(2 * bytes),
                 {slot.surface->luma}, {slot.surface->chroma}, slot.surface->layout, slot.frame.planes, width,
                 height, slot.with_color);
}

}  // namespace phaselens
