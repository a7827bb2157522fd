// The graphs are written by core/inference/graphs/write_graph.py, for these very files of weights.

#include <vector>

#include "core/inference/pretrained.h"

namespace phaselens {
namespace {

using std::string_view_literals::operator""sv;

constexpr std::string_view kDinov2Graph =
#include "core/inference/graphs/dinov2-small.onnx.inc"
    ;

constexpr std::string_view kResnetGraph =
#include "core/inference/graphs/resnet18.onnx.inc"
    ;

}  // namespace

std::span<const Pretrained> pretrained_networks() {
  static const std::vector<Pretrained> networks{
      {.name = "dinov2-small",
       .title = "DINOv2 small",
       .kind = "features",
       .description = "Describes each patch of a picture, so that a point can be found again",
       .licence = "Apache-2.0",
       .graph = kDinov2Graph,
       .notes = R"({"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225], "multiple": 14})",
       .weights = {"facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "model.safetensors",
                   88'249'960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"}},
      {.name = "resnet18",
       .title = "ResNet-18",
       .kind = "classes",
       .description = "Names what a picture shows, among ImageNet's 1000 classes",
       .licence = "Apache-2.0",
       .graph = kResnetGraph,
       // The publisher's crop is 0.95 of the short side.
       .notes = R"({"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225], "resize": 235})",
       .weights = {"timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf", "model.safetensors",
                   46'807'446, "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"},
       // timm's repository does not name them. This one has the same classes and the same licence.
       .class_names = {{"microsoft/resnet-50", "34c2154c194f829b11125337b98c8f5f9965ff19", "config.json",
                        69'556, "a1be0f56d516d0b55f9844ce0fbfe5fb359195cba6c6c102d41ae6c202c84d5e"}}}};
  return networks;
}

}  // namespace phaselens
