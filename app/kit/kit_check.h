#pragma once

#include <string>

namespace phaselens {

struct KitOptions {
  std::string program;  // this one, which runs its self-test as a child
  std::string kit;      // the folder with the clips and peers.py
  std::string device;   // empty for every CUDA and OpenCL one
  std::string python;   // empty for python3 on PATH
  bool small = false;
};

// Checks and times everything, and writes what it found to the folder. False if anything failed. Throws Error
// if it cannot begin.
bool run_kit_check(const KitOptions& options, const std::string& folder);

// Only compares the pipelines with the cpu, and writes nothing.
bool check_kit_pipelines(const KitOptions& options);

}  // namespace phaselens
