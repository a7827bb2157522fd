#pragma once

#include "app/cli/pipeline_command.h"

namespace phaselens {

struct TriedFixes {
  std::vector<TriedFix> fixes;
  std::string text;
};

// Tries every fix that is a setting. If the CPU proves faster, that joins the summary's findings.
TriedFixes try_fixes(Runner& runner, const Clip& clip, const Setup& setup, Summary& summary,
                     const std::stop_token& stop);

void print_sweep(Runner& runner, const PipelineFlags& flags, const Clip& clip, const Setup& setup);

}  // namespace phaselens
