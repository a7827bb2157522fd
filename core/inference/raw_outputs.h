#pragma once

#include <map>
#include <utility>

#include "core/formats/output_file.h"
#include "core/inference/tensor.h"

namespace phaselens {

// Gathers every output of a network's runs, and writes them as .npz. Failures throw Error, naming the file.
class RawOutputs {
 public:
  // Leaves out the runs during its life. It takes null too.
  class Pause {
   public:
    explicit Pause(RawOutputs* outputs)
        : outputs_(outputs), was_taking_(outputs != nullptr && std::exchange(outputs->is_taking_, false)) {}
    ~Pause() {
      if (was_taking_) outputs_->is_taking_ = true;
    }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

   private:
    RawOutputs* outputs_;
    bool was_taking_;
  };

  explicit RawOutputs(const std::string& path);

  bool is_taking() const { return is_taking_; }
  void stop_taking() { is_taking_ = false; }
  // The tensor's values must be on the host.
  void add(const Port& port, const Tensor& tensor);

  // An output that kept its shape is one array, with its runs joined along the first axis. Any other is an
  // array for each run, NAME_0 and on. Gives a line for the report.
  std::string commit();

 private:
  struct Output {
    bool is_whole = false;
    std::vector<Dims> shapes;
    std::vector<float> values;
  };

  std::string path_;
  OutputFile file_;
  bool is_taking_ = true;
  double bytes_ = 0;
  std::map<std::string, Output> outputs_;
};

}  // namespace phaselens
