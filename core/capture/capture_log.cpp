#include "core/capture/capture_log.h"

#include <algorithm>

namespace phaselens {
namespace {

using wire::Kind;

// Labels are never freed, and a program can give every range a new name.
constexpr std::size_t kMostLabelBytes = 64 << 20;
constexpr std::size_t kBytesPerLabel = 150;
constexpr std::size_t kMostNotes = 8;
constexpr std::size_t kMostDecoders = 10'000;

void insert_if_room(std::set<std::string>& notes, std::string_view text) {
  if (notes.size() < kMostNotes) notes.emplace(text);
}

}  // namespace

void CaptureLog::add(std::int32_t process, const wire::Event& event, std::string_view text) {
  ++facts_.counts[static_cast<std::size_t>(event.kind)];
  if (event.kind >= Kind::attached) {
    take_note(event, text);
    return;
  }
  CapturedEvent& kept = events_.emplace_back(
      CapturedEvent{event, process,
                    event.kind == Kind::python_stack ? label_for_stack(text) : label_for(text, name_bytes_)});
  if (event.kind == Kind::frame) {
    if (frames_by_decoder_.size() > kMostDecoders) frames_by_decoder_.clear();
    kept.bytes = frames_by_decoder_[{process, event.correlation}]++;
  }
  if (events_.size() <= most_events_) return;
  events_.pop_front();
  ++facts_.forgotten;
}

void CaptureLog::take_note(const wire::Event& event, std::string_view text) {
  switch (event.kind) {
    case Kind::attached: insert_if_room(facts_.sources, text); break;
    case Kind::problem: insert_if_room(facts_.problems, text); break;
    case Kind::input_file: insert_if_room(facts_.input_files, text); break;
    case Kind::seek: facts_.seeks = true; break;
    case Kind::lost: facts_.dropped += event.bytes; break;
    default:
      if (facts_.is_gpu) break;
      facts_.is_gpu = event.kind == Kind::gpu_name;
      facts_.device_name = text;
  }
}

// Stacks in a compiler are deep and all different. With half their room gone, new ones keep only the user's
// frames.
Label CaptureLog::label_for_stack(std::string_view text) {
  if (stack_bytes_ < kMostLabelBytes / 2 || labels_.contains(text)) return label_for(text, stack_bytes_);
  std::string users;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    if (text.find('\t') < end) users += text.substr(0, end + 1);
  }
  return label_for(users, stack_bytes_);
}

Label CaptureLog::label_for(std::string_view text, std::size_t& bytes_used) {
  if (const auto known = labels_.find(text); known != labels_.end()) return known->second;
  if (bytes_used > kMostLabelBytes) {
    ++facts_.unnamed;
    return "(unnamed)";
  }
  bytes_used += text.size() + kBytesPerLabel;
  const Label label(text);
  return labels_[label.text()] = label;
}

void CaptureLog::copy_to(Capture& capture, std::size_t most_events) const {
  const auto count = static_cast<std::ptrdiff_t>(std::min(most_events, events_.size()));
  capture.events.assign(events_.end() - count, events_.end());
  capture.facts = facts_;
  capture.facts.forgotten += std::ssize(events_) - count;
}

}  // namespace phaselens
