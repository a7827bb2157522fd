#include "core/inference/pretrained_fetch.h"

#include <algorithm>

#include "core/formats/output_file.h"
#include "core/inference/model_notes.h"
#include "tests/support/expect_error.h"
#include "tests/support/own_model_hub.h"

namespace phaselens::test {
namespace {

namespace fs = std::filesystem;

class FetchPretrained : public testing::Test {
 protected:
  // Its checksum is one of the standard's examples.
  const std::string weights_ = std::string(1'000'000, 'a');
  const std::string classes_ = R"({"id2label": {"1": "hen", "0": "tench, Tinca tinca"}})";
  const Pretrained network_{
      .name = "tiny",
      .title = "Tiny",
      .kind = "classes",
      .description = "",
      .licence = "MIT",
      .graph = "graph",
      .notes = R"({"resize": 235})",
      .weights = {"maker/tiny", "abc", "model.safetensors", weights_.size(),
                  "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"},
      .class_names = {{"maker/other", "def", "config.json", classes_.size(),
                       "e54ef3decfa6047dda9c0e1e22e1d5f6f4b8100854abb0e762bd155290b0d879"}}};
  const std::string weights_path_ = hub_path(network_.weights);

  OwnModelHub hub_with(const FileServer::Reply& weights) const {
    return OwnModelHub({{weights_path_, weights}, {hub_path(*network_.class_names), {classes_}}});
  }

  std::string cached_weights() const { return read_file(network_.folder() / "model.safetensors"); }
  std::vector<std::string> labels() const { return read_model_notes(network_.graph_path()).labels; }
  bool has_left_nothing() const { return !network_.is_fetched() && fs::is_empty(network_.folder()); }
};

TEST_F(FetchPretrained, FollowsARedirectionAndWritesTheGraphWithItsNotes) {
  const OwnModelHub hub({{weights_path_, {.moved_to = "/store"}},
                         {"/store", {weights_}},
                         {hub_path(*network_.class_names), {classes_}}});
  EXPECT_FALSE(network_.is_fetched());
  std::vector<double> fractions;
  const Progress progress{.listener = [&](double fraction) { fractions.push_back(fraction); }};
  EXPECT_TRUE(fetch_pretrained(network_, {}, progress).empty());
  EXPECT_TRUE(network_.is_fetched());
  EXPECT_EQ(network_.graph_path(), hub.cache / "phaselens/models/tiny/tiny.onnx");
  EXPECT_EQ(read_file(network_.graph_path()), "graph");
  EXPECT_TRUE(cached_weights() == weights_);
  EXPECT_EQ(labels(), (std::vector<std::string>{"tench", "hen"}));
  EXPECT_EQ(read_model_notes(network_.graph_path()).resize, 235);
  ASSERT_GT(fractions.size(), 5U);
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_EQ(fractions.back(), 1);
}

TEST_F(FetchPretrained, DownloadsAgainOnlyWhatIsDamaged) {
  const OwnModelHub hub = hub_with({weights_});
  fetch_pretrained(network_);
  fetch_pretrained(network_);
  EXPECT_EQ(hub.server.requests(), 2);
  write_file(network_.folder() / "model.safetensors", 'b' + weights_.substr(1));
  fetch_pretrained(network_);
  EXPECT_EQ(hub.server.requests(), 3);
  EXPECT_TRUE(cached_weights() == weights_);
  fs::resize_file(network_.folder() / "model.safetensors", 10);
  EXPECT_FALSE(network_.is_fetched());
}

TEST_F(FetchPretrained, GoesOnFromWhereTheConnectionBroke) {
  const OwnModelHub hub = hub_with({.body = weights_, .most_bytes = 400'000});
  fetch_pretrained(network_);
  EXPECT_TRUE(cached_weights() == weights_);
  EXPECT_EQ(hub.server.requests(), 4);
}

TEST_F(FetchPretrained, KeepsNothingOfAWrongOrBrokenDownload) {
  const std::vector<std::pair<FileServer::Reply, std::string>> cases{
      {{'b' + weights_.substr(1)}, "SHA-256"},
      {{"<html>Sign in</html>"}, "20 bytes, not 1000000"},
      {{weights_ + weights_}, "more than"},
      {{.body = weights_, .most_bytes = 400'000, .takes_ranges = false}, "600000 bytes"},
      {{.moved_to = "/gone"}, "404"},
      {{.moved_to = weights_path_}, "redirects"}};
  for (const auto& [reply, cause] : cases) {
    const OwnModelHub hub = hub_with(reply);
    EXPECT_TRUE(
        fails_with([&] { fetch_pretrained(network_); }, {hub.server.address() + weights_path_, cause}));
    EXPECT_TRUE(has_left_nothing()) << cause;
  }
}

TEST_F(FetchPretrained, StopsWhileTheServerIsSilent) {
  const OwnModelHub hub = hub_with({.body = weights_, .most_bytes = 250'000, .falls_silent = true});
  const std::stop_source stop;
  const auto stop_at_last_byte = [&](double fraction) {
    if (fraction == 0.25) stop.request_stop();
  };
  EXPECT_THROW(fetch_pretrained(network_, {}, {stop.get_token(), stop_at_last_byte}), Cancelled);
  EXPECT_TRUE(has_left_nothing());
}

TEST_F(FetchPretrained, TakesAFolderAndAsksNoServer) {
  const OwnModelHub hub;
  const TempFolder copy;
  const auto fetch = [&] { return fetch_pretrained(network_, copy.path()); };
  EXPECT_TRUE(fails_with(fetch, {copy.path(), "model.safetensors", "maker/tiny"}));
  const std::string weights = copy.write("model.safetensors", 'b' + weights_.substr(1));
  EXPECT_TRUE(fails_with(fetch, {weights, "SHA-256"}));
  EXPECT_TRUE(has_left_nothing());

  copy.write("model.safetensors", weights_);
  copy.write("config.json", R"({"architecture": "tiny"})");
  EXPECT_TRUE(mentions(fetch().at(0), {"numbers", "classes.json", "config.json of maker/other"}));
  EXPECT_TRUE(network_.is_fetched());
  EXPECT_TRUE(labels().empty());

  for (const char* name : {"classes.json", "config.json"}) {
    fs::remove_all(network_.folder());
    const std::string classes = copy.write(name, classes_);
    EXPECT_TRUE(fetch().empty());
    EXPECT_EQ(labels().size(), 2U);
    fs::remove(classes);
  }
  EXPECT_EQ(hub.server.requests(), 0);
}

TEST_F(FetchPretrained, NamesACacheThatCannotBeMade) {
  const OwnModelHub hub;
  hub.cache.write("phaselens", "a file");
  EXPECT_TRUE(fails_with([&] { fetch_pretrained(network_); }, {hub.cache.path(), "XDG_CACHE_HOME"}));
}

TEST_F(FetchPretrained, ShowsNoPasswordOfAMirror) {
  const OwnModelHub hub;
  const ScopedVariable mirror("HF_ENDPOINT", "http://me:secret@" + hub.server.address().substr(7));
  EXPECT_EQ(model_hub(), hub.server.address());
  EXPECT_TRUE(fails_with([&] { fetch_pretrained(network_); }, {hub.server.address() + weights_path_, "404"}));
}

}  // namespace
}  // namespace phaselens::test
