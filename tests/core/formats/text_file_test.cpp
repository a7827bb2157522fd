#include <sys/resource.h>

#include <filesystem>

#include <algorithm>

#include "core/formats/input_file.h"
#include "tests/support/expect_error.h"
#include "tests/support/files.h"

namespace phaselens {
namespace {

using namespace std::string_literals;

std::string little_endian(std::u16string_view text) {
  return {reinterpret_cast<const char*>(text.data()), 2 * text.size()};
}

std::string big_endian(std::u16string_view text) {
  std::string bytes = little_endian(text);
  for (std::size_t i = 0; i < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  return bytes;
}

class TextFile : public testing::Test {
 protected:
  std::string read(std::string_view bytes) const { return read_text_file(folder_.write("a.csv", bytes)); }

  const test::TempFolder folder_;
};

TEST_F(TextFile, Utf8IsKeptWithoutItsMark) {
  for (const std::string& text :
       {"1"s, "é"s, "café"s, "x,y\n1,2\n"s, "нос,1,2\n"s, "点\n"s, "😀"s,
        "the end of the line and the name of the thing in the café\n"s, std::string(100'000, '1') + "é\n"}) {
    EXPECT_EQ(read(text), text);
    EXPECT_EQ(read("\xEF\xBB\xBF" + text), text);
    EXPECT_EQ(read("\xEF\xBB\xBF\xEF\xBB\xBF" + text), text);
  }
}

TEST_F(TextFile, Utf16IsReadInEitherOrderWithOrWithoutItsMark) {
  const std::vector<std::pair<std::u16string, std::string>> texts{
      {u"x,y", "x,y"},
      {u"é\r\n", "é\r\n"},
      {u"½\n", "½\n"},
      {u"1 猫\n2 犬\n", "1 猫\n2 犬\n"},
      {u"id\tx\r\n😀\t1\r\n", "id\tx\r\n😀\t1\r\n"}};
  for (const auto& [wide, text] : texts) {
    for (const auto bytes_of : {little_endian, big_endian}) {
      EXPECT_EQ(read(bytes_of(wide)), text);
      EXPECT_EQ(read(bytes_of(u"\uFEFF" + wide)), text);
    }
  }
}

TEST_F(TextFile, OneLetterOfWindows1252IsEnough) {
  for (const std::string& before : {""s, "caf"s, "id,frame,x,y\n"s, std::string(20'000, '1')}) {
    for (const std::string after : {"", "\n", "s,1,2,3\n"}) {
      for (const auto& [byte, letter] : {std::pair{"\xE9", "é"},
                                         {"\xFC", "ü"},
                                         {"\xDF", "ß"},
                                         {"\xB5", "µ"},
                                         {"\x80", "€"},
                                         {"\x92", "’"}})
        EXPECT_EQ(read((before + byte).append(after)), (before + letter).append(after));
    }
  }
  EXPECT_EQ(read("Gr\xF6\xDF\x65;\xC4\xD6\xDC;20 \xB0\x43\n"), "Größe;ÄÖÜ;20 °C\n");
}

TEST_F(TextFile, WhatIsNoneOfTheseIsRefused) {
  for (const std::string& bytes : {"PK\3\4\0\0\1"s, "x,y\n1,\0\n"s, "x,y\n\x81\x8D\n"s,
                                   little_endian(u"\uFEFFx,y\n") + "1", little_endian(u"x,y\n\xD83D\n")})
    EXPECT_TRUE(test::fails_with([&] { read(bytes); }, {"a.csv", "not a text file"})) << bytes;
}

TEST(TextFileLimit, AFilePastItIsRefusedUnread) {
  const test::TempFolder folder;
  const std::string queries = folder.write("queries.csv", "id,frame,x,y\n");
  std::filesystem::resize_file(queries, std::size_t{2} << 30);
  const auto peak_kilobytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const auto before = peak_kilobytes();
  EXPECT_TRUE(test::fails_with([&] { read_text_file(queries); }, {"queries.csv", "larger than 1 GiB"}));
  EXPECT_LT(peak_kilobytes() - before, 100'000);
}

}  // namespace
}  // namespace phaselens
