// The expected values are PyTorch's, from core/inference/graphs/compare_with_publisher.py.

#include <cmath>

#include "core/formats/output_file.h"
#include "core/inference/session.h"
#include "tests/support/expect_error.h"
#include "tests/support/networks.h"
#include "tests/support/own_model_hub.h"

namespace phaselens::test {
namespace {

Tensor run_on_waves(Session& session, int height, int width) {
  std::vector<float> values;
  for (int channel = 0; channel < 3; ++channel) {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x)
        values.push_back(
            static_cast<float>(std::sin(0.11 * x + channel) + std::cos(0.07 * y * (channel + 1))));
    }
  }
  const std::array inputs{make_tensor({1, 3, height, width}, std::move(values))};
  return session.run(inputs, {.read = {0}}, ReturnWhen::done, {}).at(0);
}

// Evenly spaced, from the first value to the last.
void expect_values(const Tensor& output, const Dims& shape, const std::array<double, 8>& expected) {
  ASSERT_EQ(output.shape, shape);
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_NEAR(output.values[i * (output.values.size() - 1) / 7], expected[i], 1e-3) << i;
}

TEST(PretrainedNetworks, Dinov2GivesThePublishedModelsFeaturesAtAnySize) {
  SKIP_WITHOUT_PRETRAINED("dinov2-small");
  const auto session = load_session(ModelFile(pretrained_path("dinov2-small")), {});
  expect_values(run_on_waves(*session, 14, 14), {1, 2, 384},
                {1.0486, -0.4405, 1.9889, 0.4724, -1.1400, 5.2646, 1.0553, -5.5394});
  expect_values(run_on_waves(*session, 70, 126), {1, 46, 384},
                {-1.3620, 0.2838, -4.3058, 0.2463, 0.2412, 3.0702, 2.0727, -2.0322});
  // More rows of patches than it was trained with, and fewer columns.
  expect_values(run_on_waves(*session, 560, 42), {1, 121, 384},
                {-2.1403, 0.0790, -0.9619, 3.9503, -4.7620, 1.7890, -0.3570, -3.5582});
}

TEST(PretrainedNetworks, ResNetGivesThePublishedModelsScoresAndNamesItsClasses) {
  SKIP_WITHOUT_PRETRAINED("resnet18");
  const ModelFile model("resnet18");
  expect_values(run_on_waves(*load_session(model, {}), 224, 224), {1, 1000},
                {-9.3332, -10.1258, -8.5798, -8.6631, -7.0585, -7.5507, -8.4947, -7.7822});
  EXPECT_EQ(model.label(0), "tench");
  EXPECT_EQ(model.label(999), "toilet tissue");
  EXPECT_TRUE(model.notes.warnings.empty());
}

TEST(PretrainedNetworks, TheirGraphsAreWhatTheScriptWrites) {
  SKIP_WITHOUT_NETWORKS();
  const TempFolder folder;
  for (const Pretrained& network : pretrained_networks()) {
    SKIP_WITHOUT_PRETRAINED(network.name);
    const Finished done = run({python(), "-B", source_file("core/inference/graphs/write_graph.py"),
                               network.name, network.folder() / network.weights.name, folder / "graph.onnx"});
    ASSERT_EQ(done.status, 0) << done.err;
    EXPECT_TRUE(read_file(folder / "graph.onnx") == network.graph) << network.name;
  }
}

TEST(PretrainedNetworks, AMissingOneSaysHowToGetItAndCanBeTold) {
  const OwnModelHub hub;
  for (const Pretrained& network : pretrained_networks()) {
    EXPECT_FALSE(has_pretrained(network.name));
    EXPECT_THROW(pretrained_path(network.name), MissingPretrained);
    const std::string message = MissingPretrained(network).what();
    EXPECT_TRUE(mentions(message, {"phaselens models get " + network.name, " MB", "Apache-2.0"}));
    EXPECT_EQ(MissingPretrained::named_in("Track points: " + message), &network);
  }
  EXPECT_EQ(MissingPretrained::named_in("resnet18.onnx: no such file."), nullptr);
  EXPECT_EQ(network_path("resnet18.onnx"), "resnet18.onnx");
  EXPECT_TRUE(fails_with([] { pretrained_path("resnet19"); }, {"resnet19"}));
  EXPECT_EQ(hub.server.requests(), 0);
}

TEST(PretrainedNetworks, AnotherVersionsGraphIsReplaced) {
  const OwnModelHub hub;
  const Pretrained& network = *find_pretrained("resnet18");
  make_folder(network.folder());
  write_file(network.graph_path(), "older");
  write_file(network.folder() / network.weights.name, "");
  std::filesystem::resize_file(network.folder() / network.weights.name, network.weights.bytes);
  EXPECT_TRUE(read_file(pretrained_path("resnet18")) == network.graph);
}

}  // namespace
}  // namespace phaselens::test
