#pragma once

#include <string>

namespace phaselens {

struct DeviceInfo {
  std::string id;  // cpu, cuda:N or opencl:N; no number when none was found
  std::string name;
  bool is_gpu = false;
  bool available = true;
  std::string reason = {};  // why it is not available

  // Whether work goes through copies, queues and events.
  bool has_queues() const { return id != "cpu"; }
  // The N of an available device with queues.
  int index() const { return std::stoi(id.substr(id.find(':') + 1)); }
};

}  // namespace phaselens
