// The commands that run the user's own program.

#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/capture/command_trial.h"
#include "core/formats/file_names.h"
#include "core/formats/profile_csv.h"
#include "core/formats/recording/recording_place.h"
#include "core/formats/text_report.h"

namespace phaselens {

int record_command(const RecordFlags& flags) try {
  const std::vector<std::string> outputs{flags.options.path, flags.timings, flags.spans, flags.summary};
  if (std::ranges::count(outputs, "-") > 0)
    throw Error("record leaves standard output to the program. Name a file in place of -.");
  // Any word of the command may be a file that it reads.
  require_distinct(outputs, flags.options.command.words);
  for (const std::string& table : {flags.timings, flags.spans}) require_ending_suits(table, FileFormat::csv);
  require_ending_suits(flags.summary, FileFormat::json);
  require_ending_suits(flags.options.path, FileFormat::recording);
  std::array<std::optional<OutputFile>, 3> files;
  auto& [timings, spans, json] = files;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!outputs[i + 1].empty()) files[i].emplace(outputs[i + 1]);
  }

  const RecordedProgram run = record_program(flags.options);
  const Summary summary = Analysis(run.profile).summary();
  print_text('\n' + text_report(summary), stderr);
  if (!flags.options.path.empty() && !earlier_file(flags.options.path).empty())
    print_warning(describe_earlier_file(flags.options.path));
  try {
    const std::array runs{ListedRun{&run.profile, name_run(0, kProgramRunTitle, run.profile.device.id)}};
    if (timings) write_timings_csv(*timings, runs);
    if (spans) write_spans_csv(*spans, runs);
    if (json) json->write(summary_json(summary));
    for (std::optional<OutputFile>& file : files) {
      if (file) file->commit();
    }
    if (!run.failure.empty()) throw Error(run.failure);
  } catch (const Error& error) {
    // The program's status stands.
    print_warning(error.what());
  }
  return run.status;
} catch (const CannotStart& failure) {
  print_text(fmt::format("phaselens: {}\n", failure.what()), stderr);
  return failure.status;
}

bool compare_commands_command(const SavedRunFlags& flags) {
  const auto& texts = flags.commands;
  const auto [comparison, pairs] =
      compare_commands({ProgramCommand::from_shell(texts[0]), ProgramCommand::from_shell(texts[1])},
                       flags.fail_slower, ProgressLine("Running both in turn").watch(flags.stop));
  if (flags.json) {
    fmt::print("{}", comparison_json(comparison));
  } else {
    print_text(fmt::format("Before   {}\nAfter    {}\nFrom     {} of runs, taken in turn\n\n{}", texts[0],
                           texts[1], counted(pairs, "pair"), describe_comparison(comparison)));
  }
  return is_within_limit(comparison.change, flags.fail_slower, texts[0], texts[1]);
}

}  // namespace phaselens
