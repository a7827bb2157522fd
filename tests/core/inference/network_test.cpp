#include "core/inference/network.h"

#include <thread>

#include "core/profile/summary.h"
#include "tests/support/model_fixture.h"

namespace phaselens::test {
namespace {

using NetworkProfile = WithNetworks;

// Stands in for a provider that plans anew for each shape.
class PlanningSession final : public Session {
 public:
  Provider provider() const override { return {}; }
  std::vector<Port> outputs() const override { return {}; }
  bool takes_on_device(std::size_t) const override { return false; }
  std::vector<RunNodes> take_node_times() override { return {}; }

  std::vector<Tensor> run(std::span<const Tensor> inputs, const WantedOutputs&, ReturnWhen,
                          const std::stop_token&) override {
    if (planned_.insert(inputs[0].shape).second) std::this_thread::sleep_for(std::chrono::milliseconds(400));
    return {};
  }

 private:
  std::set<Dims> planned_;
};

TEST_F(NetworkProfile, OnlyLoadingIsSetupAndEveryFrameHasItsNodes) {
  const std::string net = model(R"(two (float[N, 3, H, W] image) => (float[N, 3] scores) {
    waves = Sin (image)
    scores = ReduceMean <axes = [2, 3], keepdims = 0> (waves)
  })");
  succeed({"model", net, greys({32, 32}, {1, 2, 3}), "--repeat", "2", "--spans", folder_ / "spans.csv",
           "--summary", folder_ / "summary.json"});
  const PlainCsv spans(folder_ / "spans.csv");
  std::vector<std::string> seen;
  std::map<std::string, std::pair<double, double>> runs;
  for (std::size_t row = 0; row < spans.rows.size(); ++row) {
    if (spans.text(row, "stage") != "model") continue;
    const std::string step = spans.text(row, "run") + '.' + spans.text(row, "step");
    const std::string& name = spans.text(row, "name");
    seen.push_back(fmt::format("{} {} {}", step, spans.text(row, "phase"), name.substr(0, name.find('_'))));
    const double start = spans.number(row, "start_ms");
    const double end = start + spans.number(row, "duration_ms");
    if (name == "CPU provider: net.onnx") runs[step] = {start, end};
    if (!name.starts_with("Sin")) continue;
    EXPECT_GE(start, runs.at(step).first);
    EXPECT_LE(end, runs.at(step).second + 0.002);
  }
  for (const char* expected :
       {"0.0 setup load net.onnx", "0.0 kernel Sin", "1.2 kernel Sin", "1.2 kernel ReduceMean"})
    EXPECT_EQ(std::ranges::count(seen, expected), 1) << expected;
  EXPECT_EQ(runs.size(), 6);
  EXPECT_EQ(std::ranges::count(seen, "0.0 setup first run"), 0);
  // The table holds the nodes, and does not count them again as a whole.
  const std::string summary = read_file(folder_ / "summary.json");
  EXPECT_TRUE(mentions(summary, {"\"Sin", "\"cuda_provider\": 0"}));
  EXPECT_FALSE(mentions(summary, {"CPU provider"}));
}

TEST_F(NetworkProfile, AShapeThatCostsIsARecompile) {
  Recorder recorder;
  Network network(ModelFile(model(kChannelMeans)), {recorder});
  network.adopt(std::make_shared<PlanningSession>());
  int frame = 0;
  for (const int side : {32, 32, 64, 64, 32}) {
    network.run(std::array{Tensor{{1, 3, side, side}}}, {});
    recorder.complete_step(frame++);
  }
  const Profile profile = recorder.finish();
  const Summary summary = Analysis(profile).summary();
  const auto finding = std::ranges::find(summary.findings, "recompile", &Finding::id);
  ASSERT_NE(finding, summary.findings.end());
  EXPECT_TRUE(mentions(finding->message, {"in 1 frame"}));
  EXPECT_EQ(std::ranges::find(profile.spans, Action::compile, &Span::action)->step, 2);
}

TEST_F(NetworkProfile, TheKernelPhaseAccountsForAStopwatchOnItsRuns) {
  Recorder recorder;
  Network network(ModelFile(model(kChannelMeans)), {recorder});
  network.adopt(std::make_shared<PlanningSession>());
  const Nanoseconds start = host_now();
  network.run(std::array{Tensor{{1, 3, 32, 32}}}, {});
  const double stopwatch_ms = to_milliseconds(host_now() - start);
  recorder.complete_step(0);
  const Summary summary = Analysis(recorder.finish()).summary();
  EXPECT_NEAR(summary.phases_ms[Phase::kernel], stopwatch_ms, 0.05 * stopwatch_ms);
  EXPECT_EQ(summary.phases_ms[Phase::setup], 0);
}

TEST_F(NetworkProfile, NodesAreNamedByTheModulesInTheirMetadata) {
  const std::string net = model(kChannelMeans);
  const Finished marked = run({python(), "-I", "-c", R"(import onnx, sys
model = onnx.load(sys.argv[1])
model.graph.node[0].name = "node_mean"
model.graph.node[0].metadata_props.add(key="pkg.torch.onnx.name_scopes", value=str(["", "head", "head.pool", "mean"]))
model.metadata_props.add(key="names", value=str({0: "red", 1: "green", 2: "blue"}))
onnx.save(model, sys.argv[1]))",
                               net});
  ASSERT_EQ(marked.status, 0) << marked.err;
  const Finished done = succeed({"model", net, greys({8, 8}, {9}), "--summary", folder_ / "s.json"});
  EXPECT_TRUE(mentions(done.out, {"ReduceMean head.pool/node_mean", "green"}));
  EXPECT_TRUE(mentions(read_file(folder_ / "s.json"), {"by_module", "\"head.pool\""}));
}

TEST_F(NetworkProfile, ALongRunGoesOnWithoutNodeTimesAndCanBeCancelled) {
  Recorder recorder;
  const std::stop_source stop;
  ModelFile file(model(kChannelMeans));
  file.signature.nodes = 10'000;
  Network network(file, {recorder, 1, stop.get_token()});
  network.open(nullptr);
  const std::vector<float> values{1, 2, 3};
  const std::array inputs{Tensor{{1, 3, 1, 1}, values}};
  for (int frame = 0; frame < 10; ++frame, recorder.complete_step(frame)) network.run(inputs, {});
  stop.request_stop();
  EXPECT_THROW(network.run(inputs, {}), Cancelled);
  std::map<std::string_view, std::int64_t> counts;
  for (const KernelTotal& kernel : Analysis(recorder.finish()).summary().kernels)
    counts[kernel.name.text().substr(0, 10)] = kernel.count;
  EXPECT_EQ(counts, (decltype(counts){{"ReduceMean", 3}, {"CPU provid", 7}}));
}

}  // namespace
}  // namespace phaselens::test
