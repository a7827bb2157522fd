#include "app/kit/tally.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"

namespace phaselens {

std::string_view verdict_name(Verdict verdict) {
  return std::array{"ok", "FAIL", "skip"}.at(static_cast<std::size_t>(verdict));
}

void Tally::begin(std::string subject, std::string_view description) {
  subject_ = std::move(subject);
  fmt::print("\n{}: {}\n", subject_, description);
  std::fflush(stdout);
}

void Tally::add(Verdict verdict, std::string name, std::string detail) {
  fmt::print("  {:<6}{:<32}{}\n", verdict_name(verdict), name, detail);
  std::fflush(stdout);
  entries_.push_back({verdict, subject_, std::move(name), std::move(detail)});
}

void Tally::check(std::string name, const std::function<Outcome()>& body) {
  Outcome outcome;
  try {
    outcome = body();
  } catch (const std::exception& failure) {
    outcome = {false, explain(failure)};
  }
  add(outcome.passed ? Verdict::ok : Verdict::failed, std::move(name), std::move(outcome.detail));
}

std::ptrdiff_t Tally::count(Verdict verdict) const {
  return std::ranges::count(entries_, verdict, &Entry::verdict);
}

std::string Tally::conclusion() const {
  return fmt::format("{}: {} ok, {} failed, {} skipped.", passed() ? "Passed" : "FAILED", count(Verdict::ok),
                     count(Verdict::failed), count(Verdict::skipped));
}

}  // namespace phaselens
