#include <algorithm>

#include "core/ops/preprocess/compute/pixel_rows.h"
#include "core/ops/preprocess/compute/preprocessor.h"
#include "core/ops/preprocess/preprocess.h"

namespace phaselens {
namespace {

using portable::crop_left;
using portable::crop_top;
using portable::linear_tap;

const Activity kAllocate{Phase::setup, "preprocess", "allocate"};
const Activity kFused{Phase::kernel, "preprocess", "preprocess_fused"};
const Activity kConvert{Phase::kernel, "preprocess", "convert_color"};
const Activity kSplit{Phase::kernel, "preprocess", "split_channels"};
const Activity kResize{Phase::kernel, "preprocess", "resize"};
const Activity kCrop{Phase::kernel, "preprocess", "crop"};
const Activity kNormalise{Phase::kernel, "preprocess", "normalise"};

// What both forms share: the tensor, and rows to work in for each thread.
class CpuPreprocessor : public Preprocessor {
 public:
  CpuPreprocessor(const PreprocessPlan& plan, ThreadPool& pool, Recorder& recorder)
      : plan_(plan), pool_(pool), recorder_(recorder), tensor_(tensor_size(plan)), benches_(pool.threads()) {
    const std::size_t widest = std::max(plan.source_width, plan.resized_width) + kRowSlack;
    for (Bench& bench : benches_) {
      bench.blended.resize(widest);
      bench.floats.resize(3 * widest);
      bench.rows = {&bench.floats[0], &bench.floats[widest], &bench.floats[2 * widest]};
    }
  }

  std::span<const float> tensor() const override { return tensor_; }

 protected:
  struct Bench {
    std::vector<std::uint16_t> blended;
    std::vector<float> floats;
    FloatRows rows{};
  };

  using Planes = std::array<Image<std::uint8_t>, 3>;

  static Planes make_planes(Size size) {
    return {Image<std::uint8_t>(size), Image<std::uint8_t>(size), Image<std::uint8_t>(size)};
  }

  void split_channels(ImageView<const Rgb> picture, Planes& planes) {
    if (planes[0].size() != picture.size()) {
      const ScopedSpan span(recorder_, kAllocate);
      planes = make_planes(picture.size());
    }
    for_rows(kSplit, picture.height, [&](int y, Bench&) {
      split_row(picture.row(y), picture.width,
                {planes[0].view().row(y), planes[1].view().row(y), planes[2].view().row(y)});
    });
  }

  // Calls body(y, bench) for each of `count` rows, inside one span.
  template <class Body>
  void for_rows(const Activity& activity, int count, const Body& body) {
    constexpr int kFewestRows = 32;
    const ScopedSpan span(recorder_, activity);
    const int grain = std::max(kFewestRows, divide_up(count, pool_.threads()));
    pool_.for_ranges(count, grain, [&](int begin, int end) {
      for (int y = begin; y < end; ++y) body(y, benches_[begin / grain]);
    });
  }

  const PreprocessPlan plan_;
  ThreadPool& pool_;
  Recorder& recorder_;
  std::vector<float> tensor_;
  std::vector<Bench> benches_;
};

// Colour conversion is linear, so it is done after resizing, on a fraction of the pixels. Each resized row
// is made once for all the crops that hold it, and only the source rows that it touches are read.
class FusedPreprocessor final : public CpuPreprocessor {
 public:
  FusedPreprocessor(const PreprocessPlan& plan, ThreadPool& pool, Recorder& recorder)
      : CpuPreprocessor(plan, pool, recorder) {
    for (const int shift : {0, 1}) {
      columns_[shift] = {plan.left, portable::spanned_width(plan), plan.resized_width, plan.source_width,
                         shift};
    }
  }

  void launch(const Frame& frame) override {
    const portable::ColorRule rule = color_rule(frame);
    const int width = portable::spanned_width(plan_);
    const bool is_rgb = has_exact_rgb(frame);
    if (is_rgb) split_channels(frame.rgb, channels_);
    for_rows(kFused, portable::spanned_height(plan_), [&](int row, Bench& bench) {
      const int y = plan_.top + row;
      const portable::Tap tap = linear_tap(y, plan_.resized_height, plan_.source_height);
      const portable::Tap upcoming = linear_tap(y + 2, plan_.resized_height, plan_.source_height);
      const auto for_crops = [&](const auto& visit) {
        for (int crop = 0; crop < plan_.crops; ++crop) {
          const int inside = y - crop_top(plan_, crop);
          if (inside >= 0 && inside < plan_.crop_height) visit(crop, inside);
        }
      };
      const auto resize = [&](const Plane& plane, int shift_x, int shift_y, int channel) {
        prefetch_rows(plane, portable::subsampled_tap(upcoming, shift_y), columns_[shift_x]);
        for_crops(
            [&](int crop, int inside) { prefetch_tensor_row(plan_, crop, channel, inside, tensor_.data()); });
        resize_row(plane, portable::subsampled_tap(tap, shift_y), columns_[shift_x], bench.blended.data(),
                   bench.rows[channel]);
      };
      if (is_rgb) {
        for (int channel = 0; channel < 3; ++channel) resize(channels_[channel].view(), 0, 0, channel);
      } else {
        resize(frame.y, 0, 0, 0);
        resize(frame.u, frame.chroma_shift_x, frame.chroma_shift_y, 1);
        resize(frame.v, frame.chroma_shift_x, frame.chroma_shift_y, 2);
        convert_rows(bench.rows, width, rule);
      }
      normalise_rows(bench.rows, width, plan_.gain, plan_.bias);
      for_crops([&](int crop, int inside) {
        store_rows(bench.rows, crop_left(plan_, crop) - plan_.left, plan_, crop, inside, tensor_.data());
      });
    });
  }

 private:
  std::array<ColumnTaps, 2> columns_;  // by chroma shift
  Planes channels_;
};

// The usual way, with a whole 8-bit picture between one step and the next.
class StepwisePreprocessor final : public CpuPreprocessor {
 public:
  StepwisePreprocessor(const PreprocessPlan& plan, ThreadPool& pool, Recorder& recorder)
      : CpuPreprocessor(plan, pool, recorder),
        columns_(0, plan.resized_width, plan.resized_width, plan.source_width, 0),
        converted_(make_planes({plan.source_width, plan.source_height})),
        resized_(make_planes({plan.resized_width, plan.resized_height})),
        cropped_(make_planes({plan.crop_width, plan.crop_height * plan.crops})) {}

  void launch(const Frame& frame) override {
    const portable::ColorRule rule = color_rule(frame);
    if (has_exact_rgb(frame)) {
      split_channels(frame.rgb, converted_);
    } else {
      for_rows(kConvert, plan_.source_height,
               [&](int y, Bench& bench) { convert(frame, rule, y, bench.rows); });
    }
    for_rows(kResize, plan_.resized_height, [&](int y, Bench& bench) { resize(y, bench); });
    for_rows(kCrop, plan_.crops * plan_.crop_height, [&](int row, Bench&) { crop(row); });
    for_rows(kNormalise, plan_.crops * plan_.crop_height,
             [&](int row, Bench& bench) { normalise(row, bench.rows); });
  }

 private:
  void convert(const Frame& frame, const portable::ColorRule& rule, int y, const FloatRows& rows) {
    const int width = plan_.source_width;
    widen_row(frame.y.row(y), 0, width, rows[0]);
    widen_row(frame.u.row(y >> frame.chroma_shift_y), frame.chroma_shift_x, width, rows[1]);
    widen_row(frame.v.row(y >> frame.chroma_shift_y), frame.chroma_shift_x, width, rows[2]);
    convert_rows(rows, width, rule);
    for (int channel = 0; channel < 3; ++channel)
      narrow_row(rows[channel], width, converted_[channel].view().row(y));
  }

  void resize(int y, Bench& bench) {
    const portable::Tap tap = linear_tap(y, plan_.resized_height, plan_.source_height);
    for (int channel = 0; channel < 3; ++channel) {
      resize_row(converted_[channel].view(), tap, columns_, bench.blended.data(), bench.rows[0]);
      narrow_row(bench.rows[0], plan_.resized_width, resized_[channel].view().row(y));
    }
  }

  void crop(int row) {
    const int which = row / plan_.crop_height;
    for (int channel = 0; channel < 3; ++channel) {
      std::copy_n(&resized_[channel].view().at(crop_left(plan_, which),
                                               crop_top(plan_, which) + row % plan_.crop_height),
                  plan_.crop_width, cropped_[channel].view().row(row));
    }
  }

  void normalise(int row, const FloatRows& rows) {
    for (int channel = 0; channel < 3; ++channel)
      widen_row(cropped_[channel].view().row(row), 0, plan_.crop_width, rows[channel]);
    normalise_rows(rows, plan_.crop_width, plan_.gain, plan_.bias);
    store_rows(rows, 0, plan_, row / plan_.crop_height, row % plan_.crop_height, tensor_.data());
  }

  ColumnTaps columns_;
  Planes converted_;
  Planes resized_;
  Planes cropped_;  // the crops one below the other
};

}  // namespace

std::unique_ptr<Preprocessor> make_cpu_preprocessor(const PreprocessJob& job, ThreadPool& pool,
                                                    Recorder& recorder) {
  const ScopedSpan span(recorder, kAllocate);
  if (job.is_fused) return std::make_unique<FusedPreprocessor>(job.plan, pool, recorder);
  return std::make_unique<StepwisePreprocessor>(job.plan, pool, recorder);
}

void add_cpu_preprocess_methods(MethodRegistry& methods) {
  methods.add<Preprocessor, CpuContext>("fused", make_cpu_preprocessor);
  methods.add<Preprocessor, CpuContext>("steps", make_cpu_preprocessor);
}

}  // namespace phaselens
