#include "core/formats/traces/unread_profiles.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/profile/name_traits.h"

namespace phaselens {
namespace {

struct UnreadKind {
  std::array<std::string_view, 2> endings;
  std::array<std::string_view, 3> marks;  // any of which its first bytes hold
  std::string_view message;               // {0} is the path
};

constexpr std::string_view kRocprof =
    "{0}: this is from AMD's rocprof, which PhaseLens does not read. Record with torch.profiler or "
    "jax.profiler, which both work on ROCm, and open that trace.";
constexpr std::string_view kNvprof =
    "{0}: this is from nvprof, which PhaseLens does not read. Record with nsys profile --export sqlite, and "
    "open the .sqlite file.";

constexpr std::array kUnreadKinds{
    UnreadKind{{".nsys-rep", ".qdrep"},
               {"NVIDIA Tegra Profiler", "NVIDIA Nsight"},
               "{0}: only Nsight Systems reads this format. Convert it, and open the .sqlite file: "
               "nsys export --type sqlite '{0}'"},
    UnreadKind{
        {".ncu-rep"},
        {},
        "{0}: this is from Nsight Compute, which times kernels one by one and holds no timeline. Record "
        "with nsys profile --export sqlite, and open the .sqlite file."},
    UnreadKind{
        {".xplane.pb"},
        {},
        "{0}: this is XLA's XPlane format, which PhaseLens does not read. Open the .trace.json.gz that "
        "JAX writes beside it. If there is none, as under TensorFlow, record with nsys profile --export "
        "sqlite, and open the .sqlite file."},
    UnreadKind{
        {}, {"\"rocprofiler-sdk-tool\"", "\"Kind\",\"Agent_Id\"", "\"Index\",\"KernelName\""}, kRocprof},
    UnreadKind{{}, {"== NVPROF is profiling"}, kNvprof},
    UnreadKind{{".pftrace", ".perfetto-trace"},
               {},
               "{0}: this is Perfetto's binary format. Convert it with Perfetto's traceconv json, and open "
               "that file."},
    UnreadKind{{".pstats", ".cprof"},
               {"speedscope.app"},
               "{0}: this is a Python profile that PhaseLens does not read. Record with viztracer, or with "
               "py-spy record --format chrometrace, and open the .json file."},
    UnreadKind{{},
               {"\"averageMs\""},
               "{0}: this is trtexec's table of layers, which holds no timeline. Open what trtexec "
               "--exportTimes writes."},
};

const UnreadKind* kind_of(std::string_view path, std::string_view start) {
  // A trace that we read may mention anything.
  if (start.starts_with(kSqliteSignature) ||
      contains_any(start, {"\"traceEvents\"", "\"schemaVersion\"", "\"ph\""}))
    return nullptr;
  const auto* kind = std::ranges::find_if(kUnreadKinds, [&](const UnreadKind& each) {
    return std::ranges::any_of(each.endings,
                               [&](auto ending) { return !ending.empty() && path.ends_with(ending); }) ||
           std::ranges::any_of(each.marks, [&](auto mark) { return !mark.empty() && contains(start, mark); });
  });
  return kind != kUnreadKinds.end() ? kind : nullptr;
}

[[noreturn]] void refuse(std::string_view message, const std::string& path) {
  throw Error(fmt::format(fmt::runtime(message), path));
}

}  // namespace

bool is_unread_profile(const std::string& path, std::string_view start) {
  return kind_of(path, start) != nullptr;
}

void refuse_unread_profile(const std::string& path, std::string_view start) {
  if (const UnreadKind* kind = kind_of(path, start)) refuse(kind->message, path);
}

void refuse_unread_profile(const std::string& path, const Database& database) {
  if (database.has_table("StringTable") && !database.has_table("StringIds")) refuse(kNvprof, path);
  if (database.number("SELECT count(*) FROM sqlite_master WHERE name LIKE 'rocpd%'") > 0)
    refuse(kRocprof, path);
}

}  // namespace phaselens
