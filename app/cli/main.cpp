#include <csignal>
#include <cstdio>

#include "app/cli/command_line.h"
#include "app/cli/terminal.h"
#include "app/operators.h"

int main(int argc, char** argv) {
  using namespace phaselens;
  // A limit on file size is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // `record` passes signals on to its program.
  const bool records = argc > 1 && std::string_view(argv[1]) == "record";
  const std::stop_token stop = records ? std::stop_token() : stop_on_interrupt();
  return run_command_line({argv + 1, argv + argc}, built_in_operators(), machine_devices(), stop);
}
