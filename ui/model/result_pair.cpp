#include "ui/model/result_pair.h"

#include <QPainter>

#include "core/base/thread_pool.h"
#include "core/pipeline/frame_cache.h"

namespace phaselens::ui {
namespace {

// Both runs are drawn as the stages' panel now says, so that they can be told apart by result alone.
Setup with_present_views(Setup setup, const Workspace& workspace) {
  for (Settings& stage : setup.stages) {
    for (const Parameter& parameter : stage.spec().parameters) {
      if (parameter.is_view)
        stage.set(parameter.name, workspace.stage(stage.spec()).settings.text(parameter.name));
    }
  }
  return setup;
}

void draw_layers_in(ShownFrame& frame) {
  QImage image = frame.image.convertToFormat(QImage::Format_RGB888);
  for (Layer& layer : frame.layers) {
    QPainter(&image).drawImage(0, 0, std::exchange(layer.overlay, {}));
    draw_result({reinterpret_cast<Rgb*>(image.bits()), image.width(), image.height(), image.bytesPerLine()},
                *layer.result);
  }
  frame.image = image.convertToFormat(QImage::Format_RGB32);
}

}  // namespace

// Used only on the pair's thread. A runner keeps one preview ready, so each side has its own.
class ResultPair::Maker {
 public:
  Maker(std::shared_ptr<const Clip> clip, Runner& measuring)
      : clip_(std::move(clip)),
        measuring_(measuring),
        runners_{Runner(measuring.registry(), measuring.catalog()),
                 Runner(measuring.registry(), measuring.catalog())} {}

  const std::shared_ptr<const Clip>& clip() const { return clip_; }

  std::array<ShownFrame, 2> make(int index, const std::array<Setup, 2>& setups, const std::stop_token& stop) {
    if (!cache_) cache_.emplace(*(reader_ = clip_->make_reader(0)));
    const auto read = [this](int frame, const std::stop_token& until) { return cache_->read(frame, until); };
    std::array<ShownFrame, 2> frames;
    // The measuring runner's lock keeps this from disturbing a run.
    measuring_.in_background(stop, [&] {
      frames.fill(makers_[0].make(read(index, stop), clip_->info().pixel_aspect));
      for (std::size_t side = 0; side < frames.size(); ++side) {
        if (setups[side].stages.empty()) continue;
        makers_[side].add_layers(frames[side], *clip_, read, setups[side], stop, {});
        draw_layers_in(frames[side]);
      }
    });
    return frames;
  }

 private:
  std::shared_ptr<const Clip> clip_;
  Runner& measuring_;
  std::unique_ptr<FrameSource> reader_;
  std::optional<FrameCache> cache_;
  std::array<Runner, 2> runners_;
  std::array<PictureMaker, 2> makers_{PictureMaker(runners_[0]), PictureMaker(runners_[1])};
};

ResultPair::ResultPair(Workspace& workspace)
    : workspace_(workspace), thread_([this](const QString& text) {
        post(this, [this, text] { emit workspace_.message(Severity::error, text); });
      }) {
  connect(&workspace, &Workspace::closing, this, &ResultPair::forget);
  connect(&workspace.player(), &Player::playhead_moved, this, &ResultPair::make_pictures);
  connect(&workspace, &Workspace::stages_changed, this, &ResultPair::make_pictures);
}

void ResultPair::open(std::array<RunResults, 2> runs) {
  if (!maker_ || maker_->clip() != workspace_.clip())
    maker_ = std::make_shared<Maker>(workspace_.clip(), workspace_.runner());
  runs_ = std::move(runs);
  pictures_ = {};
  ++generation_;
  set_layout(layout_ == PairLayout::closed ? PairLayout::side_by_side : layout_);
}

void ResultPair::forget() {
  thread_.cancel();
  // Closing its devices may take a while.
  thread_.add([last = std::move(maker_)](const std::stop_token&) {});
  ++generation_;
  runs_ = {};
  pictures_ = {};
  emit layout_changed();
}

void ResultPair::set_layout(PairLayout layout) {
  layout_ = layout;
  make_pictures();
  emit layout_changed();
}

void ResultPair::make_pictures() {
  if (layout() == PairLayout::closed) return;
  thread_.drop_waiting();
  thread_.add(
      [this, maker = maker_, generation = generation_, index = workspace_.player().playhead(),
       setups = std::array{with_present_views(runs_[0].shown, workspace_),
                           with_present_views(runs_[1].shown, workspace_)}](const std::stop_token& stop) {
        yield_to_waker();
        post(this, [this, generation, frames = maker->make(index, setups, stop)] {
          if (generation != generation_) return;
          pictures_ = frames;
          emit pictures_changed();
        });
      });
}

}  // namespace phaselens::ui
