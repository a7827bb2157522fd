// The GPU kit's `check`, with no library but the C library.

#include <cstdio>
#include <filesystem>
#include <map>

#include "app/kit/kit_check.h"
#include "app/kit/kit_clip.h"
#include "app/selftest/selftest.h"
#include "core/base/error.h"
#include "core/capture/record_program.h"
#include "core/formats/terminal_text.h"
#include "core/formats/text_report.h"

namespace phaselens {
namespace {

constexpr const char* kUsage =
    R"(usage: check OUT_DIR [OPTION...]   check and time everything, and write the results there
       check --selftest, --pipelines or both [OPTION...]   only check those, and write nothing
       check --make-clip [OPTION...]   render the kit's clip
       check record FILE.phaselens -- COMMAND [ARG...]   record your own program

  --device cuda[:N]|opencl[:N]   only this device, and fail if it is missing
  --python PATH                  the Python that has PyTorch or CuPy (default: python3)
  --small                        tiny problems and no floors, for slow checkers
  --kit DIR                      where the clips and peers.py are (default: beside this program)
)";

struct Arguments {
  KitOptions options;
  std::string folder;
  bool selftest = false;
  bool pipelines = false;
  bool makes_clip = false;
  bool asks_for_help = false;
};

bool parse(std::span<char*> words, Arguments& parsed) {
  const std::map<std::string_view, bool*> flags{
      {"--small", &parsed.options.small}, {"--selftest", &parsed.selftest},
      {"--pipelines", &parsed.pipelines}, {"--make-clip", &parsed.makes_clip},
      {"--help", &parsed.asks_for_help},  {"-h", &parsed.asks_for_help}};
  const std::map<std::string_view, std::string*> values{{"--device", &parsed.options.device},
                                                        {"--python", &parsed.options.python},
                                                        {"--kit", &parsed.options.kit}};
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (flags.contains(word)) {
      *flags.at(word) = true;
    } else if (values.contains(word) && i + 1 < words.size()) {
      *values.at(word) = words[++i];
    } else if (!word.starts_with('-') && parsed.folder.empty()) {
      parsed.folder = word;
    } else {
      return false;
    }
  }
  const int jobs = !parsed.folder.empty() + (parsed.selftest || parsed.pipelines) + parsed.makes_clip;
  return jobs == 1;
}

bool run(const Arguments& arguments) {
  const KitOptions& options = arguments.options;
  if (!arguments.folder.empty()) return run_kit_check(options, arguments.folder);
  if (arguments.makes_clip) write_kit_clip({options.kit, options.small});
  const bool selftest_passed = !arguments.selftest || run_selftest({options.device, options.small});
  const bool pipelines_passed = !arguments.pipelines || check_kit_pipelines(options);
  return selftest_passed && pipelines_passed;
}

bool asks_to_record(std::span<char*> words) {
  return words.size() > 4 && std::string_view(words[1]) == "record" && std::string_view(words[3]) == "--";
}

int record(std::span<char*> words) {
  const RecordedProgram run =
      record_program({.command = {{words.begin() + 4, words.end()}}, .path = words[2]});
  std::fputs(
      without_controls('\n' + text_report(Analysis(run.profile).summary()) + run.failure + '\n').c_str(),
      stderr);
  return run.status;
}

}  // namespace
}  // namespace phaselens

int main(int argc, char** argv) try {
  if (phaselens::asks_to_record({argv, argv + argc})) return phaselens::record({argv, argv + argc});
  phaselens::Arguments arguments;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  arguments.options.program = program;
  arguments.options.kit = program.parent_path();
  if (!phaselens::parse({argv, argv + argc}, arguments) || arguments.asks_for_help) {
    std::fputs(phaselens::kUsage, arguments.asks_for_help ? stdout : stderr);
    return arguments.asks_for_help ? 0 : 2;
  }
  return phaselens::run(arguments) ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "check: %s\n", phaselens::explain(failure));
  return 1;
}
