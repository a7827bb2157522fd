#pragma once

#include "core/base/error.h"
#include "core/media/clip.h"

namespace phaselens {

// A clip whose frames can each be read on their own, by a function that any thread may call.
class StillClip final : public Clip {
 public:
  using Read = std::function<Frame(int index)>;

  StillClip(ClipInfo info, Read read, std::vector<std::string> files, std::vector<std::string> warnings,
            std::optional<GreyRange> range = {})
      : info_(std::move(info)),
        read_(std::move(read)),
        files_(std::move(files)),
        warnings_(std::move(warnings)),
        range_(range) {}

  const ClipInfo& info() const override { return info_; }
  std::vector<std::string> files() const override { return files_; }
  std::vector<std::string> warnings() const override { return warnings_; }
  std::optional<GreyRange> grey_range() const override { return range_; }
  std::unique_ptr<FrameSource> make_reader(int /*threads*/) const override {
    return std::make_unique<Reader>(*this);
  }

 private:
  class Reader final : public FrameSource {
   public:
    explicit Reader(const StillClip& clip) : clip_(clip) {}

    const ClipInfo& info() const override { return clip_.info_; }
    Frame read(int index, const std::stop_token& stop) override {
      throw_if_stopped(stop);
      Frame frame = clip_.read_(index);
      frame.index = index;
      return frame;
    }

   private:
    const StillClip& clip_;
  };

  ClipInfo info_;
  Read read_;
  std::vector<std::string> files_;
  std::vector<std::string> warnings_;
  std::optional<GreyRange> range_;
};

}  // namespace phaselens
