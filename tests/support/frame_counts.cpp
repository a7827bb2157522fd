#include "tests/support/frame_counts.h"

#include <algorithm>

#include "core/base/error.h"

namespace phaselens::test {

FrameCounts count_per_warm_frame(const Profile& profile) {
  const auto frames = static_cast<double>(std::ranges::count(profile.steps, false, &Step::warmup));
  if (frames == 0) throw Error("The run has no warm frame to count.");
  FrameCounts sums;
  for (const Span& span : profile.spans) {
    if (profile.steps.at(span.step).warmup) continue;
    const auto bytes = static_cast<double>(span.bytes);
    if (span.action == Action::upload) sums.uploaded += bytes;
    if (span.action == Action::download) sums.downloaded += bytes;
    if (span.action == Action::fill) sums.kernel_bytes += bytes;
    if (span.is_single_kernel()) {
      sums.kernel_bytes += bytes;
      ++sums.launches;
      if (span.bytes == 0) ++sums.launches_without_bytes;
    }
    // The wait before the clocks are aligned comes with the time that has passed, and not with a frame.
    if (span.phase == Phase::sync && span.name.text() != "wait for upload") ++sums.host_waits;
  }
  return {sums.kernel_bytes / frames,
          sums.uploaded / frames,
          sums.downloaded / frames,
          sums.launches / frames,
          sums.launches_without_bytes / frames,
          sums.host_waits / frames};
}

}  // namespace phaselens::test
