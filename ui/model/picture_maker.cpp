#include "ui/model/picture_maker.h"

#include "core/base/error.h"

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

}  // namespace

Layer to_layer(FrameResult result) {
  const ImageView<const Rgba> pixels = result.overlay.view();
  const QImage overlay = QImage(reinterpret_cast<const uchar*>(pixels.data), pixels.width, pixels.height,
                                pixels.stride, QImage::Format_RGBA8888)
                             .convertToFormat(QImage::Format_ARGB32_Premultiplied);
  result.overlay = {};
  result.output = {};
  return {std::make_shared<const FrameResult>(std::move(result)), overlay};
}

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

bool PictureMaker::is_cold_for(const Setup& shown) const {
  return shown.device != last_.device || shown.stages.size() > last_.stages.size();
}

void PictureMaker::add_layers(ShownFrame& frame, const Clip& clip, const Read& read, const Setup& shown,
                              const std::stop_token& stop, const std::function<void()>& on_long_wait) {
  last_ = shown;
  RunRequest request{clip, shown, Purpose::preview, stop};
  request.setup.frames = {frame.index, frame.index + 1};
  request.make_source = [&](const ReaderMaker& /*usual*/) {
    return std::make_unique<ReadingSource>(clip.info(), read);
  };
  const auto add = [&](int /*frame*/, std::vector<FrameResult> results) {
    for (FrameResult& result : results) frame.layers.push_back(to_layer(std::move(result)));
  };
  const auto succeeds = [&] {
    try {
      const RunOutcome outcome = runner_.run(request, {.on_results = add, .on_long_wait = on_long_wait});
      std::ranges::copy(outcome.failures, std::back_inserter(frame.failures));
      return true;
    } catch (const Error& error) {
      frame.failures.emplace_back(error.what());
      return false;
    }
  };
  if (succeeds() || shown.stages.size() == 1) return;
  // One stage has failed on this frame, and the others can still be shown.
  frame.failures.clear();
  const Setup all = request.setup;
  for (const Settings& stage : all.stages) {
    request.setup = all.leading_to(stage.spec().id);
    const std::size_t layers = frame.layers.size();
    // Those that lead to it have their own turns.
    if (succeeds() && frame.layers.size() > layers + 1)
      frame.layers.erase(frame.layers.begin() + layers, frame.layers.end() - 1);
  }
}

}  // namespace phaselens::ui
