#pragma once

#include "core/capture/capture_profile.h"

namespace phaselens {

struct RecordOptions {
  ProgramCommand command;
  StepRule steps = {};
  double seconds = 0;     // after which the program is ended; 0 for no limit
  std::string path = {};  // of the recording; empty for none
};

struct RecordedProgram {
  Profile profile;
  // The program's own, or 0 if it ended because its time was up.
  int status = 0;
  // Why the recording could not be written, if it could not. The program has run on regardless.
  std::string failure = {};
};

// For a command line: runs the program to its end, passing our signals on to it, and keeps the recording up
// to date. Throws CannotStart or Error, but only before the program has started.
RecordedProgram record_program(const RecordOptions& options);

}  // namespace phaselens
