#include "tests/cuda/standin/schedule.h"

#include <array>
#include <cstdlib>

#include "core/base/error.h"

namespace phaselens::standin {
namespace {

constexpr std::array kPolicyNames{"late", "early", "copies-first", "kernels-first"};

Schedule schedule_from_environment() {
  const char* name = std::getenv("PHASELENS_STANDIN");
  if (name == nullptr) return {};
  std::string names;
  for (const Schedule& schedule : all_schedules()) {
    if (schedule.name() == name) return schedule;
    names += ' ' + schedule.name();
  }
  throw Error("PHASELENS_STANDIN is \"" + std::string(name) + "\", and must be one of:" + names);
}

}  // namespace

std::string Schedule::name() const {
  return kPolicyNames.at(static_cast<std::size_t>(streams)) +
         std::string(threads == ThreadOrder::forward ? ",forward" : ",backward");
}

std::vector<Schedule> all_schedules() {
  std::vector<Schedule> schedules;
  for (std::size_t policy = 0; policy < kPolicyNames.size(); ++policy) {
    for (const ThreadOrder order : {ThreadOrder::forward, ThreadOrder::backward})
      schedules.push_back({static_cast<StreamPolicy>(policy), order});
  }
  return schedules;
}

Schedule& current_schedule() {
  static Schedule schedule = schedule_from_environment();
  return schedule;
}

}  // namespace phaselens::standin
