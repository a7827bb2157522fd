#include "ui/model/plain_message.h"

#include <QRegularExpression>

#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

// Not where it is part of a path, or of a longer flag.
void replace_flag(QString& text, const std::string& flag, const std::string& words) {
  if (!text.contains(to_qt(flag))) return;
  text.replace(
      QRegularExpression(R"((?<![^\s(]))" + QRegularExpression::escape(to_qt(flag)) + R"((?![\w/-]|\.\w))"),
      to_qt(words));
}

}  // namespace

QString plain_message(QString text, const Registry& registry) {
  static const QRegularExpression kCommand("`phaselens \\w+ (--[^`]*)`");
  static const QRegularExpression kFrames(R"((, as in| with) --frames( \d+:\d+)?)");
  static const QRegularExpression kAside(R"( \(--[a-z-]+\)(?=[.,]( |$)))");
  if (!text.contains("--")) return text;
  text.replace(kCommand, "\\1").replace(kFrames, " with the in and out frames");
  text.replace("Leave out --out.", "It has nothing to export.");
  std::vector<Parameter> parameters = pipeline_spec().parameters;
  for (const Operator* own : registry.operators())
    std::ranges::copy(own->spec.parameters, std::back_inserter(parameters));
  // Stages share names, so every value is looked for before any bare flag.
  for (const Parameter& parameter : parameters) {
    text.replace(to_qt(parameter.label + " (--" + parameter.name + ')'), to_qt(parameter.label));
    for (const std::string& choice : parameter.choices)
      replace_flag(text, "--" + parameter.name + ' ' + choice, parameter.label + " set to " + choice);
  }
  for (const Parameter& parameter : parameters) replace_flag(text, "--" + parameter.name, parameter.label);
  return text.remove(kAside);
}

}  // namespace phaselens::ui
