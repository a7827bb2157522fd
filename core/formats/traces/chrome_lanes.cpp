#include "core/formats/traces/chrome_lanes.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/profile/name_traits.h"

namespace phaselens {
namespace {

// The number after the first of these words that has one.
std::string number_after(std::string_view text, std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    const std::size_t at = text.find(word);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = text.substr(at + word.size());
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    if (!digits.empty()) return std::string(digits);
  }
  return {};
}

// TensorFlow's timeline gives each device, and each of a GPU's streams, a process.
bool is_of_timeline(std::string_view process) {
  return process.ends_with(" Compute") && contains(process, "/");
}

Role device_role(std::string_view name) {
  const std::string lower = to_lower(name.substr(0, 6));
  return lower == "memcpy" ? Role::copy : lower == "memset" ? Role::fill : Role::kernel;
}

}  // namespace

Action direction_of_copy(std::string_view name) {
  if (contains_any(name, {"HtoD", "HostToDevice", "H2D", "M2D"})) return Action::upload;
  return contains_any(name, {"DtoH", "DeviceToHost", "D2H", "D2M"}) ? Action::download : Action::other;
}

void ChromeLanes::note_name(const ChromeEvent& event) {
  const std::string name = unescape_json(event.argument("name"));
  if (event.name == "process_name") process_names_[std::string(event.process)] = name;
  if (event.name == "thread_name") thread_names_[Thread(event.process, event.thread)] = name;
}

std::uint16_t ChromeLanes::device_lane(const ChromeEvent& event, RawTrace& trace) {
  const std::string_view gpu = event.argument("device");
  const std::string_view stream = event.argument("stream");
  const std::uint16_t lane =
      trace.device_lane(gpu.empty() ? event.process : gpu, stream.empty() ? event.thread : stream);
  if (lane >= is_noted_.size()) is_noted_.resize(lane + 1);
  if (!is_noted_[lane]) streams_.emplace(event.process, event.thread);
  is_noted_[lane] = true;
  return lane;
}

std::uint16_t ChromeLanes::unsettled_lane(const ChromeEvent& event, RawTrace& trace) {
  const std::uint16_t lane = trace.host_lane(event.process, event.thread);
  unsettled_.try_emplace(lane, event.process, event.thread);
  return lane;
}

std::string_view ChromeLanes::process_name(const Thread& thread) const {
  const auto known = process_names_.find(thread.first);
  return known != process_names_.end() ? known->second : thread.first;
}

std::string_view ChromeLanes::thread_name(const Thread& thread) const {
  const auto known = thread_names_.find(thread);
  return known != thread_names_.end() ? known->second : thread.second;
}

// Work is listed under its own stream, and again under "stream:all" or "memcpy".
ChromeLanes::Plan ChromeLanes::plan_for_timeline(std::string_view process) const {
  const std::string lower = to_lower(process);
  if (!contains_any(lower, {"/stream:", "/memcpy"}))
    return {contains(lower, "cpu:") ? Use::cpu_nodes : Use::host};
  const std::string gpu = number_after(lower, {"gpu:"});
  if (const std::string stream = number_after(lower, {"/stream:"}); !stream.empty())
    return {Use::stream, gpu, stream};
  const bool has_streams = std::ranges::any_of(
      process_names_, [](const auto& other) { return !number_after(other.second, {"/stream:"}).empty(); });
  return {has_streams ? Use::twin : Use::stream, gpu, contains(lower, "/memcpy") ? "copies" : "all"};
}

ChromeLanes::Plan ChromeLanes::plan_for(const Thread& thread) const {
  const std::string_view process = process_name(thread);
  const std::string_view name = thread_name(thread);
  if (streams_.contains(thread)) return {Use::twin};
  if (is_of_timeline(process)) return plan_for_timeline(process);
  // Beside a GPU's streams, XLA lists the same time again by operator, module, step and source line.
  if (const std::string gpu = number_after(process, {"/device:GPU:"}); !gpu.empty()) {
    const std::string stream = number_after(name, {"Stream #"});
    return {stream.empty() && thread_names_.contains(thread) ? Use::twin : Use::stream, gpu,
            stream.empty() ? thread.second : stream};
  }
  if (const std::string tpu = number_after(process, {"/device:TPU:"}); !tpu.empty())
    return {name == "XLA Ops" && !contains(process, "SparseCore") ? Use::stream : Use::twin, tpu, "0"};
  if (contains(process, "/device:")) return {Use::twin};
  if (const std::string gpu = number_after(process, {"GPU", "GPU "});
      process.starts_with("GPU") && !gpu.empty())
    return {Use::stream, gpu, thread.second};
  if (process == "COPY") return {Use::copies, "0", "copies"};
  return {name.starts_with("tf_") ? Use::library : Use::host};
}

Role ChromeLanes::settled_role(Role guess, std::string_view name, Use use, Origin origin, bool has_device) {
  if (use == Use::copies) return Role::copy;
  if (use == Use::stream) return device_role(name);
  if (use == Use::cpu_nodes || guess == Role::cpu_node) return has_device ? Role::library : Role::cpu_node;
  const bool is_internal = use == Use::library || (origin == Origin::xla && contains(name, "::"));
  return guess == Role::range && is_internal ? Role::library : guess;
}

Origin ChromeLanes::settle(RawTrace& trace) const {
  if (unsettled_.empty()) return Origin::chrome_trace;
  Origin origin = Origin::chrome_trace;
  std::vector<std::pair<Use, std::uint16_t>> moves(trace.lanes().size());
  for (const auto& [lane, thread] : unsettled_) {
    const Plan plan = plan_for(thread);
    const bool is_device = plan.use == Use::stream || plan.use == Use::copies;
    moves[lane] = {plan.use, is_device ? trace.device_lane(plan.gpu, plan.stream) : lane};
    if (contains_any(process_name(thread), {"/host:", "/device:"})) origin = Origin::xla;
  }
  if (std::ranges::any_of(process_names_, [](const auto& known) { return is_of_timeline(known.second); }))
    origin = Origin::tensorflow;
  const bool has_device = trace.gpu_count() > 0;
  std::erase_if(trace.events, [&](const RawEvent& event) {
    return !event.is_on_device() && moves[event.lane].first == Use::twin &&
           (event.role != Role::python || origin != Origin::chrome_trace);
  });
  for (RawEvent& event : trace.events) {
    if (event.is_on_device()) continue;
    const auto [use, lane] = moves[event.lane];
    const std::string_view name = trace.names.labels()[event.name].text();
    event.role = settled_role(event.role, name, use, origin, has_device);
    if (event.is_on_device()) event.lane = lane;
    if (event.role == Role::copy) event.action = direction_of_copy(name);
  }
  return origin;
}

}  // namespace phaselens
