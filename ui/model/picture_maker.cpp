#include "ui/model/picture_maker.h"

#include "core/run/preview.h"

namespace phaselens::ui {
namespace {

class ReadingSource final : public FrameSource {
 public:
  ReadingSource(ClipInfo info, const PictureMaker::Read& read) : info_(std::move(info)), read_(read) {
    info_.is_live = false;
  }

  const ClipInfo& info() const override { return info_; }
  Frame read(int index, const std::stop_token& stop) override { return read_(index, stop); }

 private:
  ClipInfo info_;
  const PictureMaker::Read& read_;
};

Layer to_layer(FrameResult result) {
  const ImageView<const Rgba> pixels = result.overlay.view();
  const QImage overlay = QImage(reinterpret_cast<const uchar*>(pixels.data), pixels.width, pixels.height,
                                pixels.stride, QImage::Format_RGBA8888)
                             .convertToFormat(QImage::Format_ARGB32_Premultiplied);
  result.overlay = {};
  result.output = {};
  return {std::make_shared<const FrameResult>(std::move(result)), overlay};
}

}  // namespace

QString Layer::reading_at(QPointF in_picture) const {
  const auto value =
      result->readout_at(static_cast<float>(in_picture.x()), static_cast<float>(in_picture.y()));
  return value ? (QString::number(*value, 'g', 3) + ' ' + QString::fromStdString(result->readout_unit))
                     .trimmed()
               : QString();
}

ShownFrame PictureMaker::make(const Frame& frame, double pixel_aspect) {
  QImage image(frame.y.width, frame.y.height, QImage::Format_RGB32);
  if (image.isNull()) throw std::bad_alloc();
  converter_.to_words(frame, {reinterpret_cast<std::uint32_t*>(image.bits()), frame.y.width, frame.y.height,
                              image.bytesPerLine()});
  return {image, frame.index, pixel_aspect};
}

bool PictureMaker::is_cold_for(const ShownStages& shown) const {
  return shown.device != last_.device || shown.stages.size() > last_.stages.size();
}

std::vector<Layer> PictureMaker::make_layers(const Clip& clip, const Read& read, int frame,
                                             const ShownStages& shown, const std::stop_token& stop) {
  if (shown.device != last_.device) backend_.reset();
  last_ = shown;
  ReadingSource source(clip.info(), read);
  std::vector<Layer> layers;
  const auto add = [&](int /*frame*/, std::vector<FrameResult> results) {
    layers.push_back(to_layer(std::move(results.front())));
  };
  for (const Settings& stage : shown.stages) {
    try {
      if (!backend_) backend_ = catalog_.open(shown.device);
      make_results(clip, source, *backend_, {&stage, 1}, {frame, frame + 1}, stop, add, &device_lock_);
    } catch (const Error&) {
      continue;
    }
  }
  return layers;
}

}  // namespace phaselens::ui
