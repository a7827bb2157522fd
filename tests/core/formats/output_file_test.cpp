#include "core/formats/output_file.h"

#include <filesystem>

#include "core/formats/output_folder.h"
#include "tests/support/expect_error.h"
#include "tests/support/files.h"

namespace phaselens {
namespace {

TEST(OutputFile, TheOldFileStaysUntilTheNewOneIsWhole) {
  const test::TempFolder folder;
  const std::string path = folder.write("out.csv", "old");
  {
    OutputFile abandoned(path);
    abandoned.write(std::string(1 << 20, 'x'));
    EXPECT_EQ(test::read_file(path), "old");
  }
  EXPECT_EQ(folder.names(), std::vector<std::string>{"out.csv"});
  write_file(path, "new");
  EXPECT_EQ(test::read_file(path), "new");
}

TEST(OutputFile, AbandonedPartsAreRemovedAndThoseInUseAreNot) {
  const test::TempFolder folder;
  const auto in_use = PartFile::claim(folder / "run");
  folder.write(".phaselens-1-0.part", "");
  std::filesystem::create_directories(folder / ".phaselens-1-0.parts/inner");
  write_file(folder / "out", "new");
  EXPECT_EQ(folder.names(), (std::vector<std::string>{in_use->path().filename(), "out"}));
}

TEST(OutputFile, AFolderSparesItsInputsUnderAnyName) {
  const test::TempFolder folder;
  const std::vector inputs{folder.write("in.png", "x")};
  std::filesystem::create_hard_link(inputs[0], folder / "000007.png");
  const OutputFolder output(folder.path(), inputs);
  output.write("000006.png", "y");
  EXPECT_TRUE(test::fails_with([&] { output.write("000007.png", "y"); }, {"000007.png", "is an input"}));
}

TEST(OutputFile, WantOfRoomIsSaidInAUnitThatSuits) {
  const test::TempFolder folder;
  EXPECT_TRUE(test::fails_with([&] { OutputFile(folder / "out").require_room(900'000'000'000'000); },
                               {"needs 900 TB"}));
}

TEST(OutputFile, WritesThroughALink) {
  const test::TempFolder folder;
  std::filesystem::create_symlink(folder.write("real", "old"), folder / "link");
  write_file(folder / "link", "new");
  EXPECT_EQ(test::read_file(folder / "real"), "new");
}

TEST(OutputFile, FailuresNameThePathAndTheCause) {
  const test::TempFolder folder;
  EXPECT_TRUE(test::fails_with([&] { write_file(folder / "no/out.csv", ""); },
                               {"no/out.csv", "folder does not exist"}));
  EXPECT_TRUE(test::fails_with([&] { write_file(folder.path(), ""); }, {"is a folder"}));
}

TEST(OutputFile, NeverReplacesAnInputUnderAnyName) {
  const test::TempFolder folder;
  const std::vector inputs{folder.write("in.mp4", "x")};
  std::filesystem::create_hard_link(inputs[0], folder / "same.mp4");
  for (const std::string& output : {folder / "./in.mp4", folder / "same.mp4"}) {
    EXPECT_TRUE(test::fails_with([&] { require_distinct({&output, 1}, inputs); }, {"is an input"}));
  }
  EXPECT_TRUE(test::fails_with([&] { require_distinct(std::vector{folder / "a", folder / "./a"}, inputs); },
                               {"two outputs"}));
}

}  // namespace
}  // namespace phaselens
