#pragma once

#include <stop_token>
#include <vector>

namespace phaselens {

class Network;
class RawOutputs;
class Recorder;
class SessionCache;

// What a run gives to the networks in it.
struct NetworkHost {
  Recorder& recorder;
  int threads = 0;  // 0 is one per core
  std::stop_token stop = {};
  // If set, each network enters itself here, to be reported on after the run.
  std::vector<Network*>* networks_to_report = nullptr;
  // If set, networks that are not timed take their sessions from here.
  SessionCache* sessions = nullptr;
  // If set, it is given every output of every run.
  RawOutputs* raw_outputs = nullptr;
};

}  // namespace phaselens
