#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/model_fixture.h"
#include "tests/support/own_model_hub.h"

namespace phaselens::test {
namespace {

TEST(ModelsCommand, GetsANetworkThatThenRunsByItsName) {
  SKIP_WITHOUT_PRETRAINED("resnet18");
  const OwnModelHub hub(published_files(*find_pretrained("resnet18")));
  const TempFolder folder;
  const std::string photo =
      folder.write("grey.png", png_of({64, 48}, [](int, int) { return Rgb{90, 90, 90}; }));
  const std::vector<std::string> classify{"model", "resnet18",        photo, "--device", "cpu",
                                          "--out", folder / "top.csv"};
  const Finished refused = run_phaselens(classify);
  EXPECT_EQ(refused.status, 1);
  EXPECT_TRUE(mentions(refused.err, {"phaselens models get resnet18"}));
  EXPECT_TRUE(
      mentions(run_phaselens({"models"}).out, {"dinov2-small", "46.9 MB  Apache-2.0  not downloaded"}));

  const Finished got = run_phaselens({"models", "get", "resnet18"});
  const std::string graph = hub.cache / "phaselens/models/resnet18/resnet18.onnx";
  ASSERT_EQ(got.status, 0) << got.err;
  EXPECT_EQ(got.out, graph + '\n');
  EXPECT_TRUE(mentions(got.err, {"46.9 MB", "Apache-2.0", hub.server.address()}));
  EXPECT_TRUE(mentions(run_phaselens({"models"}).out, {"46.9 MB  Apache-2.0  ready"}));
  const nlohmann::json listed = nlohmann::json::parse(run_phaselens({"models", "--json"}).out);
  EXPECT_TRUE(listed.at(0).at("path").is_null());
  EXPECT_EQ(listed.at(1).at("path"), graph);

  const Finished done = run_phaselens(classify);
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_FALSE(PlainCsv(folder / "top.csv").text(0, "label").starts_with("class "));
}

TEST(ModelsCommand, AFailedDownloadPointsToAFolderWhichThenServes) {
  SKIP_WITHOUT_PRETRAINED("resnet18");
  const std::string copy = find_pretrained("resnet18")->folder();
  const OwnModelHub hub;
  const Finished failed = run_phaselens({"models", "get", "resnet18"});
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(mentions(failed.err, {"404", "timm/resnet18.a1_in1k", "--from"}));
  EXPECT_EQ(run_phaselens({"models", "get", "dinov2-small", "--from", copy}).status, 1);
  EXPECT_EQ(run_phaselens({"models", "get", "resnet18", "--from", copy}).status, 0);
  EXPECT_TRUE(has_pretrained("resnet18"));
  EXPECT_FALSE(has_pretrained("dinov2-small"));
  EXPECT_EQ(hub.server.requests(), 1);
}

TEST(ModelsCommand, AnInterruptedDownloadLeavesNothing) {
  const Pretrained& network = *find_pretrained("dinov2-small");
  std::map<std::string, FileServer::Reply> files;
  files[hub_path(network.weights)] = {.body = "weights", .most_bytes = 3, .falls_silent = true};
  const OwnModelHub hub(files);
  Process get({built_program("phaselens"), "models", "get", network.name});
  while (hub.server.requests() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  get.send(SIGINT);
  EXPECT_EQ(get.wait().status, 130);
  EXPECT_TRUE(std::filesystem::is_empty(network.folder()));
}

TEST(ModelsCommand, AnUnknownNameIsWrongUsage) {
  const OwnModelHub hub;
  const Finished done = run_phaselens({"models", "get", "resnet19"});
  EXPECT_EQ(done.status, 2);
  EXPECT_TRUE(mentions(done.err, {"resnet19", "dinov2-small", "resnet18"}));
  EXPECT_EQ(run_phaselens({"models", "get"}).status, 2);
}

}  // namespace
}  // namespace phaselens::test
