#include "app/kit/kit_check.h"

#include <fmt/core.h>

#include "app/kit/child_process.h"
#include "app/kit/peer_times.h"
#include "app/kit/pipeline_runs.h"
#include "app/kit/results_folder.h"
#include "app/kit/y4m_file.h"
#include "app/operator_list.h"
#include "app/selftest/link_measurements.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/input_file.h"
#include "core/formats/output_file.h"
#include "core/run/saved_setup.h"
#include "cuda/machine_devices.h"

namespace phaselens {
namespace {

constexpr std::array kSanitizerTools{"memcheck", "racecheck", "initcheck", "synccheck"};

std::string name_of(const std::string& path) { return std::filesystem::path(path).filename(); }

// "cuda0-memcheck.log"
std::string file_for(const DeviceInfo& device, std::string_view what, std::string_view ending) {
  std::string id = device.id;
  std::erase(id, ':');
  return fmt::format("{}-{}{}", id, what, ending);
}

bool is_cuda(const DeviceInfo& device) { return device.id.starts_with("cuda"); }
bool can_be_checked(const DeviceInfo& device) { return device.available && device.has_queues(); }

// The cpu comes first, as all others are held against it.
std::vector<DeviceInfo> chosen_devices(const DeviceCatalog& catalog, const std::string& name) {
  std::vector<DeviceInfo> devices = catalog.list();
  if (name.empty()) return devices;
  const DeviceInfo chosen = choose_device(name, devices);
  if (!chosen.has_queues())
    throw Error("The kit holds a device against the cpu. Choose a cuda or opencl one.");
  return {choose_device("cpu", devices), chosen};
}

class KitCheck {
 public:
  KitCheck(const KitOptions& options, const std::string& folder)
      : options_(options),
        devices_(chosen_devices(catalog_, options.device)),
        clip_(options.kit, options.small),
        folder_(folder, file_names()) {
    // The recordings name these copies, and so still find their input when the folder is taken elsewhere.
    for (const std::string& file : {clip_.video, clip_.sparse_depth})
      write_file(folder_.claim(name_of(file)), read_whole_file(file));
    pipelines_ = kit_pipelines({folder_.path(), options.small});
  }

  bool run() {
    for (const DeviceInfo& device : devices_) check_device(device);
    tally_.begin("peers", "the same work in PyTorch and CuPy");
    check_peers();
    tally_.begin("kit", "what it has not checked");
    if (std::ranges::none_of(devices_, can_be_checked))
      tally_.add(Verdict::failed, "devices", "there is no cuda or opencl device. Install the card's driver");
    if (std::ranges::none_of(devices_, [](const DeviceInfo& one) { return one.available && one.is_gpu; }))
      tally_.add(Verdict::skipped, "a GPU", "none was checked, so no time here is a GPU's");
    tally_.add(Verdict::skipped, "NVDEC and networks",
               "they need FFmpeg and ONNX Runtime, which the kit lacks");
    write_reports();
    return tally_.passed();
  }

 private:
  // All that it may write, so that a file in the way is found before any work.
  std::vector<std::string> file_names() const {
    std::vector<std::string> names{"report.md", "kernels.csv",        "pipelines.csv",
                                   "peers.log", name_of(clip_.video), name_of(clip_.sparse_depth)};
    require_readable_file(clip_.sparse_depth);
    const std::vector<KitPipeline> pipelines = kit_pipelines(clip_);
    for (const DeviceInfo& device : devices_) {
      names.push_back(file_for(device, "selftest", ".log"));
      for (const char* tool : kSanitizerTools) names.push_back(file_for(device, tool, ".log"));
      for (const KitPipeline& pipeline : pipelines)
        names.push_back(file_for(device, pipeline.name, ".phaselens"));
    }
    return names;
  }

  void check_device(const DeviceInfo& device) {
    tally_.begin(device.id, device.available ? describe_device(device) : "not available");
    if (!device.available) {
      tally_.add(Verdict::skipped, is_cuda(device) ? "all, and compute-sanitizer" : "all", device.reason);
      return;
    }
    std::vector<std::string> selftest{options_.program, "--selftest", "--device", device.id};
    if (options_.small) selftest.emplace_back("--small");
    check_child("self-test", selftest, file_for(device, "selftest", ".log"));
    times_.devices.push_back({device});
    if (device.has_queues()) measure_limits(device);
    for (const KitPipeline& pipeline : pipelines_)
      tally_.check(pipeline.name, [&] { return check_and_record(pipeline, device); });
    if (is_cuda(device)) check_under_sanitizer(device);
  }

  void check_child(const std::string& name, const std::vector<std::string>& command, const std::string& log) {
    tally_.check(name, [&] {
      const ChildResult child = run_child(command, folder_.claim(log));
      return Outcome{child.status == 0, fmt::format("{}; see {}", child.last_words, log)};
    });
  }

  void measure_limits(const DeviceInfo& device) {
    if (options_.small) {
      tally_.add(Verdict::skipped, "floors", "--small measures no bandwidth");
      return;
    }
    tally_.check("floors", [&] {
      DeviceSubject subject(device, methods_);
      Checklist checklist(subject);
      const DeviceLimits limits = measure_link(subject, checklist);
      if (checklist.failed() > 0) return Outcome{false, "bandwidth or launch latency could not be measured"};
      times_.devices.back().limits = limits;
      return Outcome{true, fmt::format("from {}/s and {} a launch", format_bytes(limits.bytes_per_second),
                                       format_duration(limits.launch_ms))};
    });
  }

  // Wrong results are not timed.
  Outcome check_and_record(const KitPipeline& pipeline, const DeviceInfo& device) {
    Outcome outcome =
        device.has_queues() ? check_pipeline(pipeline, catalog_, device.id) : Outcome{true, "recorded"};
    if (!outcome.passed) return outcome;
    const std::string path = folder_.claim(file_for(device, pipeline.name, ".phaselens"));
    times_.add(pipeline.name, record_pipeline(pipeline, catalog_, device, path));
    return outcome;
  }

  void check_under_sanitizer(const DeviceInfo& device) {
    const std::string sanitizer = find_program("compute-sanitizer", {"/usr/local/cuda/bin"});
    if (sanitizer.empty()) {
      tally_.add(Verdict::skipped, "compute-sanitizer", "it is neither on PATH nor in /usr/local/cuda/bin");
      return;
    }
    for (const std::string tool : kSanitizerTools) {
      check_child("compute-sanitizer " + tool,
                  {sanitizer, "--tool", tool, "--error-exitcode", "1", options_.program, "--selftest",
                   "--pipelines", "--small", "--device", device.id, "--kit", options_.kit},
                  file_for(device, tool, ".log"));
    }
  }

  void check_peers() {
    const std::string python = options_.python.empty() ? find_program("python3") : options_.python;
    if (python.empty()) {
      tally_.add(Verdict::skipped, "PyTorch and CuPy", "python3 is not on PATH; --python names another");
      return;
    }
    try {
      time_peers(python, options_.kit + "/peers.py", pipelines_, catalog_, folder_.claim("peers.log"), tally_,
                 times_);
    } catch (const std::exception& failure) {
      tally_.add(Verdict::failed, "PyTorch and CuPy", explain(failure));
    }
  }

  void write_reports() const {
    const ClipInfo clip = Y4mSource(clip_.video).info();
    const std::string about =
        fmt::format("{}. The clip is {} of the sample scene at {}x{}.", describe_machine(),
                    counted(clip.frames, "frame"), clip.size.width, clip.size.height);
    write_file(folder_.claim("kernels.csv"), kernels_csv(times_));
    write_file(folder_.claim("pipelines.csv"), pipelines_csv(times_));
    const std::string report = folder_.claim("report.md");
    write_file(report, markdown_report(about, tally_, times_));
    fmt::print("\n{} The report is {}\n", tally_.conclusion(), report);
  }

  const KitOptions& options_;
  const MethodRegistry methods_ = compute_methods();
  const MachineDevices catalog_{methods_};
  const std::vector<DeviceInfo> devices_;
  const KitClip clip_;
  const ResultsFolder folder_;
  std::vector<KitPipeline> pipelines_;
  Tally tally_;
  KitTimes times_;
};

}  // namespace

bool run_kit_check(const KitOptions& options, const std::string& folder) {
  return KitCheck(options, folder).run();
}

bool check_kit_pipelines(const KitOptions& options) {
  const MethodRegistry methods = compute_methods();
  const MachineDevices catalog(methods);
  const std::vector<KitPipeline> pipelines = kit_pipelines({options.kit, options.small});
  Tally tally;
  for (const DeviceInfo& device : chosen_devices(catalog, options.device)) {
    if (!can_be_checked(device)) continue;
    tally.begin(device.id, describe_device(device));
    for (const KitPipeline& pipeline : pipelines)
      tally.check(pipeline.name, [&] { return check_pipeline(pipeline, catalog, device.id); });
  }
  if (tally.entries().empty()) throw Error("There is no cuda or opencl device. Install the card's driver.");
  fmt::print("\n{}\n", tally.conclusion());
  return tally.passed();
}

}  // namespace phaselens
