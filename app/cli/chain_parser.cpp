#include "app/cli/chain_parser.h"

#include <fmt/core.h>

#include "app/cli/shared_flags.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

constexpr const char* kThen = "then";
constexpr const char* kPipelineGroup = "Pipeline";

// A network needs no --method beside it.
void choose_model_method(const CLI::App& command, Settings& settings) {
  const CLI::Option* model = command.get_option_no_throw("--model");
  if (model == nullptr || model->count() == 0) return;
  if (command.count("--method") > 0 && settings.text("method") != "model")
    throw CLI::ValidationError("--model", "it goes only with --method model");
  settings.set("method", "model");
}

void add_points(CLI::App& command, PointFlags& flags) {
  CLI::App& points = *command.add_option_group("Points");
  points.add_option("--queries", flags.queries, "The points: id, frame, x, y")->type_name("CSV");
  points.add_option("--grid", flags.grid, "N x N points on the first frame")
      ->check(CLI::Range(1, 1000))
      ->option_text("N");
  points.require_option(1);
  command.add_option("--truth", flags.truth, "Scores the tracks against these")->type_name("CSV");
}

void add_studies(CLI::App& command, StageFlags& stage) {
  std::vector<std::string> studies(stage.own.studies.size());
  std::ranges::transform(stage.own.studies, studies.begin(), &Study::id);
  if (studies.empty()) return;
  command.add_option("--study", stage.study, "Runs this experiment on the first frame, and prints only that")
      ->check(CLI::IsMember(studies))
      ->option_text(join(studies, "|"))
      ->excludes("--out", "--timings", "--spans", "--summary", "--render", "--record", "--sweep",
                 "--try-fixes");
}

std::vector<std::string> readers_of(const Operator& earlier, const Registry& registry) {
  std::vector<std::string> ids;
  for (const Operator* later : registry.operators()) {
    if (later->can_read(earlier)) ids.push_back(later->spec.id);
  }
  return ids;
}

}  // namespace

ChainParser::ChainParser(CLI::App& app, const Registry& registry, PipelineFlags& flags)
    : app_(app), registry_(registry), flags_(flags) {
  for (const Operator* own : registry.operators()) add_command(app, *own, true);
}

void ChainParser::add_command(CLI::App& parser, const Operator& own, bool takes_input) {
  StageFlags& stage = offered_.emplace_back(StageFlags{own});
  CLI::App& command = *parser.add_subcommand(own.spec.id, own.help);
  for (const Parameter& parameter : own.spec.parameters) {
    if (parameter.name != own.leading_setting) continue;
    const auto set = [&](const std::string& path) { stage.settings.set(parameter.name, path); };
    command.add_option_function<std::string>(parameter.name, set, parameter.help)
        ->required()
        ->type_name("PATH");
  }
  if (takes_input)
    command.add_option(own.input_flag, flags_.input, kInputHelp)->required()->type_name("INPUT");
  if (own.reads_points) add_points(command, stage.points);
  add_settings(command, stage.settings, own.leading_setting);
  command.add_option("--out", stage.out, own.out_help)->type_name("PATH");
  const std::string own_group = command.option_defaults()->get_group();
  command.option_defaults()->group(kPipelineGroup);
  add_pipeline_flags(command, flags_);
  command.option_defaults()->group(own_group);
  add_studies(command, stage);
  if (const std::vector<std::string> readers = readers_of(own, registry_); !readers.empty()) {
    command.footer(fmt::format(
        "Add 'then {}', with that command's flags and no input, to work on the result.", join(readers, "|")));
  }
  command.callback([this, &command, &stage] { take(command, stage); });
}

void ChainParser::take(const CLI::App& command, StageFlags& stage) {
  choose_model_method(command, stage.settings);
  for (const CLI::Option* flag : command.get_options()) {
    if (flag->get_group() != kPipelineGroup || flag->count() == 0) continue;
    if (!pipeline_flags_given_.insert(flag->get_name()).second)
      throw CLI::ValidationError(flag->get_name(), "it holds for the whole chain, so give it once");
  }
  const std::string& id = stage.own.spec.id;
  if (std::ranges::any_of(chain_, [&](const StageFlags& earlier) { return &earlier.own == &stage.own; }))
    throw CLI::ValidationError(kThen, fmt::format("{} can stand only once in a chain", id));
  if (!chain_.empty() && !stage.own.can_read(chain_.back().own)) {
    const std::vector<std::string> readers = readers_of(chain_.back().own, registry_);
    throw CLI::ValidationError(
        kThen, fmt::format("{} cannot read the result of {}. What can: {}", id, chain_.back().own.spec.id,
                           readers.empty() ? "nothing" : join(readers, ", ")));
  }
  chain_.push_back(stage);
  if (chain_.size() > 1 && !(stage.study.empty() && chain_.front().study.empty()))
    throw CLI::ExcludesError("--study", kThen);
}

void ChainParser::parse(std::vector<std::string> arguments) {
  const bool may_chain = !arguments.empty() && registry_.find(arguments.front()) != nullptr;
  // A file may be called "then", so the word counts only in front of a command.
  const auto joins = [&](const std::string& word, const std::string& next) {
    return may_chain && word == kThen && registry_.find(next) != nullptr;
  };
  for (auto begin = arguments.begin();;) {
    const auto end = std::adjacent_find(begin, arguments.end(), joins);
    // CLI11 takes them from the back.
    last_parser().parse(std::vector(std::reverse_iterator(end), std::reverse_iterator(begin)));
    if (end == arguments.end()) break;
    begin = end + 1;
    add_command(later_parsers_.emplace_back("", "phaselens ... then"), registry_.get(*begin), false);
  }
  check_pipeline_flags(flags_);
}

}  // namespace phaselens
