#include "core/profile/node_tree.h"

#include <fmt/core.h>

#include "core/formats/node_tables.h"
#include "tests/support/expect_error.h"

namespace phaselens::test {
namespace {

std::string outline(const NodeGroup& parent) {
  std::string text;
  for (const NodeGroup& group : parent.children) {
    if (!group.children.empty())
      text += fmt::format("{} {} [{}]", group.name, group.total_ms, outline(group));
  }
  return text;
}

TEST(NodeTrees, GroupEachExportersNames) {
  Summary summary;
  summary.kernels = {{"Conv /body/layer1/layer1.0/conv/Conv_output_0_nchwc", "model", 2, 50},
                     {"Conv body.layer1.1.conv/relu_nchwc", "model", 2, 30},
                     {"Gemm /head/MatMul/MatMulAddFusion", "model", 2, 10},
                     {"Relu head.act", "model", 2, 9},
                     {"ReorderOutput_token_3", "model", 2, 1},
                     {"CPU provider: net.onnx", "model", 9, 900},
                     {"preprocess_fused", "preprocess", 11, 5}};
  const NodeTrees trees(summary);
  EXPECT_EQ(outline(trees.by_operator), "Conv 80 []Gemm 10 []Relu 9 []ReorderOutput 1 []");
  EXPECT_EQ(outline(trees.by_module), "body.layer1 80 [0.conv 50 []1.conv 30 []]head 19 [](no module) 1 []");
  EXPECT_TRUE(mentions(node_tables(trees), {"Network by operator", "\n    0.conv", "80.0%", "\n  the rest"}));
  EXPECT_EQ(node_tables(NodeTrees(Summary())), "");
}

}  // namespace
}  // namespace phaselens::test
