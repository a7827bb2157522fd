#pragma once

#include "core/selftest/checklist.h"

namespace phaselens {

enum class Verdict : std::uint8_t { ok, failed, skipped };

std::string_view verdict_name(Verdict verdict);

// What was run or skipped, and how it went. Each entry is printed as it is made.
class Tally {
 public:
  struct Entry {
    Verdict verdict;
    std::string subject;
    std::string name;
    std::string detail;
  };

  // The entries that follow are about this: a device's id, or a tool.
  void begin(std::string subject, std::string_view description);
  void add(Verdict verdict, std::string name, std::string detail);
  // A check that throws has failed.
  void check(std::string name, const std::function<Outcome()>& body);

  const std::vector<Entry>& entries() const { return entries_; }
  bool passed() const { return count(Verdict::failed) == 0; }
  // "Passed: 30 ok, 0 failed, 2 skipped."
  std::string conclusion() const;

 private:
  std::ptrdiff_t count(Verdict verdict) const;

  std::string subject_;
  std::vector<Entry> entries_;
};

}  // namespace phaselens
