#include "core/inference/model_notes.h"
#include "tests/support/model_fixture.h"

namespace phaselens::test {
namespace {

class BadModel : public WithNetworks {
 protected:
  const std::string input_ = greys({32, 32}, {10, 20});
};

constexpr std::string_view kImageFound = "Its inputs: image float32 [?, 3, ?, ?]";

TEST_F(BadModel, DamageIsNamedWithWhatInputsAreLeft) {
  const std::string whole = read_file(model(kChannelMeans));
  const auto refuse = [&](const std::string& bytes) {
    return refusal({"model", folder_.write("bad.onnx", bytes), input_});
  };
  EXPECT_TRUE(mentions(refuse(whole.substr(0, whole.size() - 3)), {"bad.onnx", "damaged", kImageFound}));
  EXPECT_TRUE(
      mentions(refuse(whole.substr(0, whole.find("means"))), {"damaged", "its first node reads image"}));
  EXPECT_TRUE(
      mentions(refuse("<html>Not found</html>"), {"bad.onnx", "not an ONNX model", "Its inputs: none"}));
  EXPECT_TRUE(mentions(refusal({"model", folder_ / "absent.onnx", input_}), {"absent.onnx"}));
}

TEST_F(BadModel, NoChangedByteGoesWorseThanAnError) {
  const std::string whole = read_file(model(kChannelMeans));
  int damaged = 0;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    for (const char byte : {'\x00', '\x0A', '\x7F', '\xFF'}) {
      std::string bytes = whole;
      bytes[at] = byte;
      damaged += read_signature(folder_.write("bad.onnx", bytes)).is_intact ? 0 : 1;
    }
  }
  EXPECT_GT(damaged, 100);
}

TEST_F(BadModel, AnUnsupportedOperatorIsNamed) {
  const std::string net =
      model(R"(odd (float[N, 3, H, W] image) => (float[N, 10] scores) { scores = custom.Deform (image) })");
  EXPECT_TRUE(mentions(refusal({"model", net, input_}), {"net.onnx", "Deform", kImageFound}));
}

TEST_F(BadModel, ASignatureThatDoesNotFitIsListed) {
  const std::string net = model(kChannelMeans);
  EXPECT_TRUE(mentions(refusal({"model", net, input_, "--adapter", "dense"}),
                       {"a dense network takes", kImageFound}));
  EXPECT_TRUE(
      mentions(refusal({"track", input_, "--grid", "2", "--model", net}), {"a tracker takes", kImageFound}));
  EXPECT_TRUE(mentions(refusal({"sparse", input_, "--mask", net}), {"a dense network takes", kImageFound}));
  EXPECT_TRUE(mentions(refusal({"model", model(kHalvedChannels), input_, "--adapter", "classifier"}),
                       {"a classifier takes", kImageFound}));
  EXPECT_TRUE(mentions(refusal({"track", input_, "--grid", "2", "--method", "model"}), {"--model"}));
  EXPECT_EQ(run_phaselens({"track", input_, "--grid", "2", "--method", "fast", "--model", net}).status, 2);
}

TEST_F(BadModel, AFailedRunNamesItsShapesAndLeavesNoOutput) {
  const std::string net =
      model(R"(rigid (float[N, 3, H, W] image) => (float[1, 12] scores) <int64[2] shape = {1, 12}> {
    scores = Reshape (image, shape)
  })");
  EXPECT_TRUE(
      mentions(refusal({"model", net, input_, "--out", out_}), {"failed on [1, 3, 224, 224]", kImageFound}));
  EXPECT_EQ(folder_.names(), (std::vector<std::string>{"greys.npy", "net.onnx"}));
  folder_.write("net.json", R"({"size": 2})");
  succeed({"model", net, input_});
  EXPECT_TRUE(
      mentions(refusal({"model", net, input_, "--summary", folder_ / "net.json"}), {"net.json", "input"}));
}

TEST_F(BadModel, AnythingElseIsTimedAndSaysSo) {
  const std::string net =
      model(R"(text (int64[B, L] tokens, float[B, 5] style) => (float[B, 5] voice) { voice = Relu (style) })",
            R"({"shapes": {"tokens": [1, 77]}})");
  EXPECT_TRUE(
      mentions(succeed({"model", net, input_}).out, {"timing only", "tokens [1, 77], style [1, 5]", "Relu"}));
  EXPECT_TRUE(
      mentions(refusal({"model", net, input_, "--out", out_}), {"timing only", "tokens int64 [?, ?]"}));
  EXPECT_TRUE(mentions(succeed({"model", model(kDriftingTracker, {}, "tap"), input_}).out,
                       {"timing only", "track stage"}));
  const std::string boxes = model(
      R"(detector (float[1, 3, 32, 32] image) => (float[1, 3, 1024] boxes) <int64[3] shape = {1, 3, 1024}> {
    boxes = Reshape (image, shape)
  })",
      {}, "detector");
  EXPECT_TRUE(mentions(succeed({"model", boxes, input_}).out, {"timing only"}));
}

TEST_F(BadModel, WithoutTheLibraryOnlyNetworksFail) {
  const std::vector<std::string> without{"/usr/bin/env", "PHASELENS_ONNXRUNTIME=" + folder_ / "absent.so",
                                         built_program("phaselens")};
  const auto run_without = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), without.begin(), without.end());
    return run(arguments);
  };
  EXPECT_EQ(run_without({"decode", input_, "--device", "cpu"}).status, 0);
  const Finished done = run_without({"model", model(kChannelMeans), input_});
  EXPECT_EQ(done.status, 1);
  EXPECT_TRUE(mentions(done.err, {"absent.so", "phaselens models runtime", "ONNXRUNTIME_ROOT"}));
}

TEST(ModelNotes, AreReadAsPeopleWriteThem) {
  const TempFolder folder;
  const auto read = [&](const char* text) {
    folder.write("net.json", text);
    return read_model_notes(folder / "net.onnx");
  };
  const ModelNotes notes = read(
      "\xEF\xBB\xBF"
      R"({"Size": [120, "160"], // height first
      "mean": [0.5, 0.4, 0.2], "std": 0.5, "id2label": {"2": "cat", "0": "none"}, "sise": 3})");
  EXPECT_EQ(notes.size, (Size{160, 120}));
  EXPECT_EQ(notes.mean, (std::array{127.5F, 102.0F, 51.0F}));
  EXPECT_EQ(notes.deviation, (std::array{127.5F, 127.5F, 127.5F}));
  EXPECT_EQ(notes.labels, (std::vector<std::string>{"none", "", "cat"}));
  EXPECT_TRUE(mentions(notes.warnings.at(0), {"net.json", "sise"}));

  EXPECT_TRUE(read(R"({"format": 1, "frames": 1, "phases_ms": {}})").path.empty());
  EXPECT_TRUE(fails_with([&] { read(R"({"size": 224)"); }, {"net.json", "not JSON", "line 1"}));
  EXPECT_TRUE(fails_with([&] { read(R"({"std": [1, 0, 1]})"); }, {"net.json", "\"std\" takes"}));
  EXPECT_TRUE(fails_with([&] { read(R"({"labels": "absent.txt"})"); }, {"absent.txt"}));
}

}  // namespace
}  // namespace phaselens::test
