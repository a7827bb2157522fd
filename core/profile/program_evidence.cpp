#include "core/profile/program_evidence.h"

#include <algorithm>
#include <unordered_set>

#include "core/base/text.h"
#include "core/profile/name_traits.h"
#include "core/profile/python_names.h"

namespace phaselens {
namespace {

// Of the device's time. Even a network in half precision keeps some kernels in single.
constexpr double kHalfPrecisionShare = 0.2;

Framework framework_named_by(std::string_view name) {
  if (name.starts_with("aten::") || name.starts_with("torch/") ||
      contains_any(name, {"at::native::", "-packages/torch/"}))
    return Framework::pytorch;
  if (name.starts_with("PjitFunction") || name.starts_with("jit_") || contains(name, "/jax/"))
    return Framework::jax;
  if (contains_any(name, {"TFE_", "EagerExecute", "ExecutorState::", "tensorflow::", "/tensorflow/"}))
    return Framework::tensorflow;
  if (contains(name, "onnxruntime")) return Framework::onnx_runtime;
  if (contains_any(name, {"ExecutionContext::", "nvinfer1::", "__myl_", "trt_", "_trt", "TensorRT"}))
    return Framework::tensorrt;
  return Framework::none;
}

Framework framework_of(Origin origin) {
  switch (origin) {
    case Origin::pytorch: return Framework::pytorch;
    case Origin::onnx_runtime: return Framework::onnx_runtime;
    case Origin::tensorflow: return Framework::tensorflow;
    case Origin::tensorrt: return Framework::tensorrt;
    default: return Framework::none;
  }
}

bool is_half_precision(std::string_view lower) {
  return contains_any(lower, {"f16", "fp16", "half", "float16", "hgemm", "h884", "h1688", "16816", "hmma",
                              "fp8", "e4m3", "int8", "i8i8", "imma", "_hhs_", "_bbs_", "nvjet_h", "nvjet_t"});
}

void note_host_name(std::string_view name, ProgramFacts& facts) {
  const std::string lower = to_lower(name);
  facts.has_stacks |= !python_file_of(name).empty();
  facts.has_data_loader |= is_data_loader(name);
  facts.has_workers |= contains(name, "MultiProcessingDataLoaderIter") ||
                       (contains(name, "dataloader.py") && contains(name, "_get_data"));
  facts.reads_video |=
      contains_any(lower, {"videocapture", "videoreader", "decord", "torchcodec", "read_video", "avcodec_"});
  facts.decodes_on_device |= name.starts_with("cuvid") || name.starts_with("nvjpeg");
  facts.has_graphs |= contains(name, "GraphLaunch");
  facts.is_compiled |= contains_any(name, {"Torch-Compiled", "CompiledFunction", "CompiledFxGraph"});
  facts.has_half_precision |= contains(name, "autocast_mode.py") && contains(name, "__enter__");
  facts.empties_cache |= contains_any(name, {"empty_cache", "emptyCache"});
  facts.trains |= contains_any(name, {"autograd::engine", "Optimizer.step"});
}

}  // namespace

void ProgramTally::add(std::span<const Span> spans, Interval window, std::span<const Step> steps,
                       int first_step, Origin origin) {
  // It takes memory for every kernel, which a long trace cannot spare.
  names_launches_ = origin == Origin::recorded_program;
  node_of_ = tree_.add(spans, window);
  charges_.resize(tree_.nodes().size());
  std::unordered_map<std::uint64_t, Charges> asked_for;  // of warm steps, by correlation
  for (const Span& span : spans) {
    if (span.lane_kind != LaneKind::device || span.start < window.start || span.start >= window.end) continue;
    device_time_[span.name] += span.duration();
    if (span.action == Action::upload && !span.is_pageable) copies_.pins_memory = true;
    if (span.is_pageable)
      (span.action == Action::download ? copies_.pageable_downloads : copies_.pageable_uploads) +=
          span.duration();
    const int step = span.step - first_step;
    if (step < 0 || step >= std::ssize(steps) || steps[step].warmup) continue;
    if (span.phase == Phase::kernel && !names_launches_) continue;
    (span.phase == Phase::kernel ? asked_for[span.correlation].computing
                                 : asked_for[span.correlation].copying) += span.duration();
    if (span.is_pageable) asked_for[span.correlation].pageable += span.duration();
  }
  asked_for.erase(0);
  for (std::size_t i = 0; i < spans.size() && !asked_for.empty(); ++i) {
    if (node_of_[i] == CallTree::kNoNode) continue;
    if (const auto work = asked_for.extract(spans[i].correlation)) {
      charges_[node_of_[i]].copying += work.mapped().copying;
      charges_[node_of_[i]].computing += work.mapped().computing;
      charges_[node_of_[i]].pageable += work.mapped().pageable;
    }
  }
}

void ProgramTally::blame(std::size_t span_index, const Step& step, Nanoseconds time) {
  if (node_of_[span_index] == CallTree::kNoNode) return;
  Charges& charges = charges_[node_of_[span_index]];
  (step.warmup ? charges.start_up : charges.wall) += time;
}

ProgramEvidence ProgramTally::evidence(Origin origin) const {
  const std::vector<CodePlace> places = locate_nodes(tree_);
  const auto ranked = [&](Nanoseconds Charges::* charge) {
    return rank_places(places, [&](std::size_t node) { return charges_[node].*charge; });
  };
  ProgramEvidence evidence{facts(origin), {}, ranked(&Charges::pageable), ranked(&Charges::start_up)};
  for (const Phase phase : kPhases) {
    evidence.places[phase] = rank_places(places, [&](std::size_t node) {
      return tree_.nodes()[node].phase == phase ? charges_[node].wall : 0;
    });
  }
  evidence.places[Phase::transfer] = ranked(&Charges::copying);
  if (names_launches_) evidence.places[Phase::kernel] = ranked(&Charges::computing);
  return evidence;
}

ProgramFacts ProgramTally::facts(Origin origin) const {
  ProgramFacts facts = copies_;
  // Where several are named, the one with the most names runs the network.
  std::array<int, static_cast<std::size_t>(Framework::tensorrt) + 1> votes{};
  const auto vote = [&](std::string_view name) {
    ++votes[static_cast<std::size_t>(framework_named_by(name))];
  };
  std::unordered_set<Label, LabelHash> seen;
  for (const CallTree::Node& node : tree_.nodes()) {
    if (!seen.insert(node.name).second) continue;
    note_host_name(node.name.text(), facts);
    vote(node.name.text());
  }
  double all = 0;
  double in_half = 0;
  for (const auto& [name, time] : device_time_) {
    const std::string lower = to_lower(name.text());
    vote(name.text());
    facts.has_graphs |= lower == "cuda graph";
    facts.is_compiled |= lower.starts_with("triton_poi") || lower.starts_with("triton_red");
    facts.has_unified_memory |= contains(lower, "unified memory");
    all += lower.starts_with("memcpy") ? 0 : static_cast<double>(time);
    in_half += is_half_precision(lower) ? static_cast<double>(time) : 0;
  }
  facts.has_device_work = !device_time_.empty();
  facts.has_half_precision |= in_half > kHalfPrecisionShare * all;
  votes[static_cast<std::size_t>(Framework::none)] = 0;
  facts.framework = framework_of(origin);
  if (facts.framework == Framework::none)
    facts.framework = static_cast<Framework>(std::ranges::max_element(votes) - votes.begin());
  return facts;
}

}  // namespace phaselens
