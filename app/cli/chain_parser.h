#pragma once

#include <CLI/CLI.hpp>
#include <deque>

#include "app/cli/commands.h"

namespace phaselens {

// Gives each operator its command, and reads "COMMAND ... then COMMAND ...".
class ChainParser {
 public:
  // Adds the commands to `app`. All three must outlive it.
  ChainParser(CLI::App& app, const Registry& registry, PipelineFlags& flags);

  // Has `app` parse up to the first "then". Throws CLI::ParseError.
  void parse(std::vector<std::string> arguments);
  // The one that has thrown, if any has.
  CLI::App& last_parser() { return later_parsers_.empty() ? app_ : later_parsers_.back(); }
  // In the order given; none if the command was no operator's.
  const std::vector<StageFlags>& stages() const { return chain_; }

 private:
  void add_command(CLI::App& parser, const Operator& own, bool takes_input);
  void take(const CLI::App& command, StageFlags& stage);

  CLI::App& app_;
  const Registry& registry_;
  PipelineFlags& flags_;
  std::deque<CLI::App> later_parsers_;
  std::deque<StageFlags> offered_;
  std::vector<StageFlags> chain_;
  std::set<std::string> pipeline_flags_given_;
};

}  // namespace phaselens
