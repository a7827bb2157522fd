#include "app/cli/chain_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "app/cli/shared_flags.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/foreign_format.h"
#include "core/formats/input_file.h"

namespace phaselens {
namespace {

constexpr const char* kThen = "then";
constexpr const char* kPipelineGroup = "Pipeline";

// A network needs no --method beside it.
void choose_model_method(const CLI::App& command, Settings& settings) {
  const CLI::Option* model = command.get_option_no_throw("--model");
  if (model == nullptr || model->count() == 0) return;
  if (command.count("--method") == 0) settings.set("method", "model");
  const Parameter& parameter = *std::ranges::find(settings.spec().parameters, "model", &Parameter::name);
  if (!settings.applies(parameter)) {
    throw CLI::ValidationError("--model", fmt::format("it goes only with --method {}",
                                                      fmt::join(parameter.applies_when.values, " or ")));
  }
}

// Flags that were given stand.
void take_found_inputs(const CLI::App& command, StageFlags& stage, PipelineFlags& flags) {
  if (stage.found_at.empty()) throw CLI::RequiredError("A folder, or " + stage.own.input_flag + ',');
  if (!std::filesystem::exists(stage.found_at)) require_readable_file(stage.found_at);
  const std::optional<FoundInputs> found = stage.own.find_inputs(stage.found_at, true);
  flags.input = found ? found->input : stage.found_at;
  if (!found && stage.settings.files().empty()) {
    refuse_if_foreign(stage.found_at, "Save what it holds as a folder of files.");
    throw Error(fmt::format(
        "{0}: no {1} was found there. Name each input with its flag; 'phaselens {1} --help' lists them.",
        stage.found_at, stage.own.spec.id));
  }
  if (!found) return;
  flags.found = found->description;
  flags.input_is_depth = found->is_depth;
  for (const Parameter& parameter : stage.own.spec.parameters) {
    const std::string& value = found->settings.text(parameter.name);
    if (command.count("--" + parameter.name) == 0) {
      stage.settings.set(parameter.name, value);
    } else if (value != parameter.default_value && value != stage.settings.text(parameter.name)) {
      flags.found += fmt::format("; but --{} is as given", parameter.name);
    }
  }
}

bool starts_from_boxes(const Operator& later, const Operator& earlier) {
  return later.reads_points && earlier.gives == kGivesBoxes;
}

void add_points(CLI::App& command, PointFlags& flags, bool follows_boxes) {
  CLI::App& points = *command.add_option_group("Points");
  points
      .add_option("--queries", flags.queries,
                  "The points: a table with x and y, and perhaps id and frame; or .npy or .npz")
      ->type_name("FILE");
  points
      .add_option("--grid", flags.grid,
                  follows_boxes ? "N x N points in each box, in place of its centre"
                                : "N x N points on the first frame")
      ->check(CLI::Range(1, 1000))
      ->option_text("N");
  points.require_option(follows_boxes ? 0 : 1, 1);
  if (follows_boxes) {
    command
        .add_option("--seed-every", flags.seed_interval,
                    "Looks for new objects every so many frames; 0 for only the first")
        ->check(CLI::Range(0, 1'000'000))
        ->type_name("N")
        ->capture_default_str();
  }
  command.add_option("--truth", flags.truth, "Scores the tracks against these")->type_name("FILE");
  command
      .add_option_function<std::string>(
          "--point-order",
          [&](const std::string& order) {
            flags.reading.order = order == "txy" ? PointOrder::txy : PointOrder::tyx;
          },
          "The columns of an array of queries: txy as in CoTracker, or tyx as in TAPIR")
      ->check(CLI::IsMember({"txy", "tyx"}))
      ->option_text("txy|tyx");
  command
      .add_option_function<std::string>(
          "--point-units",
          [&](const std::string& units) {
            flags.reading.units = units == "pixels" ? PointUnits::pixels : PointUnits::fractions;
          },
          "What the files' x and y are in; fractions run from 0 to 1 across the picture")
      ->check(CLI::IsMember({"pixels", "fractions"}))
      ->option_text("pixels|fractions");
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
    if (later->can_read(earlier) || starts_from_boxes(*later, earlier)) ids.push_back(later->spec.id);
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
  if (takes_input) {
    CLI::Option* input = command.add_option(own.input_flag, flags_.input, kInputHelp)->type_name("INPUT");
    input->required(own.find_inputs == nullptr);
    if (own.find_inputs != nullptr) {
      command
          .add_option("path", stage.found_at,
                      "A recording's folder, or one of its files. The rest is found from there")
          ->type_name("FOLDER")
          ->excludes(input);
    }
  }
  stage.follows_boxes = !chain_.empty() && starts_from_boxes(own, chain_.back().own);
  if (own.reads_points) add_points(command, stage.points, stage.follows_boxes);
  add_settings(command, stage.settings, own.leading_setting);
  command.add_option("--out", stage.out, own.out_help)->type_name("PATH");
  if (std::ranges::count(own.spec.parameters, "model", &Parameter::name) > 0)
    command.add_option("--raw-out", stage.raw_out, "Writes every output of the network at its own size")
        ->type_name("NPZ");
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
  if (chain_.empty() && stage.own.find_inputs != nullptr && command.count(stage.own.input_flag) == 0)
    take_found_inputs(command, stage, flags_);
  choose_model_method(command, stage.settings);
  for (const CLI::Option* flag : command.get_options()) {
    if (flag->get_group() != kPipelineGroup || flag->count() == 0) continue;
    if (!pipeline_flags_given_.insert(flag->get_name()).second)
      throw CLI::ValidationError(flag->get_name(), "it holds for the whole chain, so give it once");
  }
  const std::string& id = stage.own.spec.id;
  if (std::ranges::any_of(chain_, [&](const StageFlags& earlier) { return &earlier.own == &stage.own; }))
    throw CLI::ValidationError(kThen, fmt::format("{} can stand only once in a chain", id));
  if (!chain_.empty() && !stage.follows_boxes && !stage.own.can_read(chain_.back().own)) {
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
