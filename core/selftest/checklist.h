#pragma once

#include <functional>
#include <string>

#include "core/profile/summary.h"
#include "core/selftest/subject.h"

namespace phaselens {

struct Outcome {
  bool passed = false;
  std::string detail;
};

// Runs one device's checks and prints them. A check that throws has failed, and the others still run.
class Checklist {
 public:
  explicit Checklist(Subject& subject) : subject_(subject) {}

  void check(std::string_view name, const std::function<Outcome()>& body);
  // Passes if each of these kernels has done work for a check.
  void check_coverage(std::span<const std::string_view> kernels);

  // From now on, a kernel's time is printed beside what moving its bytes at this rate would take.
  void set_bandwidth(double bytes_per_second) { bandwidth_ = bytes_per_second; }
  // Prints the median time of each kernel and copy over the profile's warm steps.
  void print_timings(std::string_view work, const std::function<Profile()>& measure);

  int passed() const { return passed_; }
  int failed() const { return failed_; }

 private:
  Subject& subject_;
  std::set<std::string> checked_kernels_;
  double bandwidth_ = 0;
  int passed_ = 0;
  int failed_ = 0;
};

}  // namespace phaselens
