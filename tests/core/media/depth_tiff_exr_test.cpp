#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfTiledOutputPart.h>
#include <tiffio.h>

#include <numeric>

#include "core/media/depth_file.h"
#include "tests/support/expect_error.h"
#include "tests/support/files.h"

namespace phaselens {
namespace {

using Floats = std::vector<float>;
using Tags = std::vector<std::pair<std::uint32_t, int>>;

constexpr Size kSize{20, 18};
constexpr int kTile = 16;

// From 1, so that none is missing.
Floats counting(float first = 1) {
  Floats values(kSize.area());
  std::iota(values.begin(), values.end(), first);
  return values;
}

// Every channel holds the count, in tiles.
template <class Number>
void write_page(TIFF* tiff, const Tags& tags, float first = 1) {
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, kSize.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, kSize.height);
  TIFFSetField(tiff, TIFFTAG_TILEWIDTH, kTile);
  TIFFSetField(tiff, TIFFTAG_TILELENGTH, kTile);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeof(Number)));
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
               std::is_integral_v<Number> ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_IEEEFP);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  for (const auto& [tag, value] : tags) TIFFSetField(tiff, tag, value);
  for (std::uint32_t index = 0; index < TIFFNumberOfTiles(tiff); ++index) {
    std::vector<Number> tile(std::size_t{kTile} * kTile);
    for (std::uint32_t i = 0; i < tile.size(); ++i) {
      const std::uint32_t pixel =
          (index / 2 % 2 * kTile + i / kTile) * kSize.width + index % 2 * kTile + i % kTile;
      tile[i] = static_cast<Number>(first + static_cast<float>(pixel));
    }
    TIFFWriteEncodedTile(tiff, index, tile.data(), TIFFTileSize(tiff));
  }
  TIFFWriteDirectory(tiff);
}

Imf::Header exr_part(const char* name, const std::vector<std::string>& channels,
                     Imf::PixelType type = Imf::FLOAT) {
  Imf::Header header(kSize.width, kSize.height);
  header.setName(name);
  header.setType(Imf::SCANLINEIMAGE);
  for (const std::string& channel : channels) header.channels().insert(channel, Imf::Channel(type));
  return header;
}

class DepthLibraries : public testing::Test {
 protected:
  template <class Write>
  void write_tiff(const char* mode, const Write& write) {
    TIFF* tiff = TIFFOpen(path_.c_str(), mode);
    write(tiff);
    TIFFClose(tiff);
  }

  // The last channel of the last part counts from `first`, and the others are 0.
  void write_exr(const std::vector<Imf::Header>& parts, float first = 1) {
    Imf::MultiPartOutputFile file(path_.c_str(), parts.data(), static_cast<int>(parts.size()));
    const Floats floats = counting(first);
    const std::vector<Imath::half> halves(floats.begin(), floats.end());
    for (int part = 0; part < file.parts(); ++part) {
      const Imf::Header& header = parts[part];
      Imf::FrameBuffer buffer;
      for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
        auto next = channel;
        if (part + 1 < file.parts() || ++next != header.channels().end()) continue;
        const Imf::PixelType type = channel.channel().type;
        const void* values = type == Imf::HALF ? static_cast<const void*>(halves.data()) : floats.data();
        buffer.insert(channel.name(), Imf::Slice::Make(type, values, header.dataWindow()));
      }
      if (header.hasTileDescription()) {
        Imf::TiledOutputPart tiles(file, part);
        tiles.setFrameBuffer(buffer);
        tiles.writeTiles(0, 1, 0, 1);
      } else {
        Imf::OutputPart lines(file, part);
        lines.setFrameBuffer(buffer);
        lines.writePixels(kSize.height);
      }
    }
  }

  Image<float> read(int item = 0) const { return read_depth_file(path_, 1, item).metres; }

  testing::AssertionResult is_refused(std::string_view cause) const {
    testing::internal::CaptureStderr();
    const testing::AssertionResult refused =
        test::fails_with([&] { read(DepthStack(path_).count() - 1); }, {path_, cause});
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    return refused;
  }

  const test::TempFolder folder_;
  const std::string path_ = folder_ / "depth";
};

TEST_F(DepthLibraries, TiffsOfEveryLayoutGiveTheirValues) {
  const Tags planar{{TIFFTAG_SAMPLESPERPIXEL, 3}, {TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE}};
  for (const char* mode : {"w", "wb", "w8"}) {
    for (const Tags& tags :
         {Tags{}, Tags{{TIFFTAG_COMPRESSION, COMPRESSION_LZW}, {TIFFTAG_PREDICTOR, 2}}, planar}) {
      write_tiff(mode, [&](TIFF* tiff) { write_page<std::uint16_t>(tiff, tags); });
      EXPECT_EQ(read().pixels(), counting()) << mode;
    }
    write_tiff(mode, [](TIFF* tiff) { write_page<Imath::half>(tiff, {}); });
    EXPECT_EQ(read().pixels(), counting()) << mode;
    write_tiff(mode,
               [](TIFF* tiff) { write_page<double>(tiff, {{TIFFTAG_ORIENTATION, ORIENTATION_RIGHTTOP}}); });
    EXPECT_EQ(read().size(), (Size{kSize.height, kSize.width}));
    EXPECT_EQ(read().view().at(kSize.height - 1, 1), 2);
  }
}

TEST_F(DepthLibraries, ATiffsPagesAreAStackWithoutItsPreviews) {
  write_tiff("w", [](TIFF* tiff) {
    write_page<float>(tiff, {});
    write_page<float>(tiff, {{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}}, 5);
    write_page<float>(tiff, {}, 9);
  });
  EXPECT_EQ(DepthStack(path_).count(), 2);
  EXPECT_EQ(read(1).pixels(), counting(9));
  const std::string whole = test::read_file(path_);
  folder_.write("depth", whole.substr(0, whole.size() / 2));
  EXPECT_TRUE(is_refused("cut off"));
}

TEST_F(DepthLibraries, ATiffsNoDataValueIsMissing) {
  write_tiff("w", [](TIFF* tiff) {
    static std::string name = "GDALNoDataValue";
    static const TIFFFieldInfo kField{TIFFTAG_GDAL_NODATA, -1, -1, TIFF_ASCII,
                                      FIELD_CUSTOM,        1,  0,  name.data()};
    TIFFMergeFieldInfo(tiff, &kField, 1);
    TIFFSetField(tiff, TIFFTAG_GDAL_NODATA, "7");
    write_page<std::uint16_t>(tiff, {});
  });
  Floats expected = counting();
  expected[6] = 0;
  EXPECT_EQ(read().pixels(), expected);
}

TEST_F(DepthLibraries, ComplexNumbersAreRefused) {
  write_tiff("w", [](TIFF* tiff) {
    write_page<double>(tiff, {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_COMPLEXIEEEFP}});
  });
  EXPECT_TRUE(is_refused("this kind of TIFF"));
}

TEST_F(DepthLibraries, ExrsOfEveryCompressionGiveTheirValues) {
  for (const Imf::Compression compression :
       {Imf::NO_COMPRESSION, Imf::ZIP_COMPRESSION, Imf::PIZ_COMPRESSION, Imf::DWAA_COMPRESSION}) {
    Imf::Header header = exr_part("all", {"B", "G", "R", "Z"}, Imf::HALF);
    header.compression() = compression;
    write_exr({header});
    EXPECT_EQ(read().pixels(), counting()) << compression;
    header.setType(Imf::TILEDIMAGE);
    header.setTileDescription({kTile, kTile});
    write_exr({header});
    EXPECT_EQ(read().pixels(), counting()) << compression;
    const std::string whole = test::read_file(path_);
    folder_.write("depth", whole.substr(0, whole.size() - 1));
    EXPECT_TRUE(is_refused("cut off")) << compression;
  }
}

TEST_F(DepthLibraries, AnExrsDepthIsFoundInAnyPartButNeverGuessed) {
  write_exr({exr_part("rgba", {"B", "G", "R"}), exr_part("depth", {"V"})});
  EXPECT_EQ(read().pixels(), counting());
  write_exr({exr_part("rgba", {"B", "G", "R"}), exr_part("mist", {"V"})});
  EXPECT_TRUE(is_refused("named Z or depth"));
}

TEST_F(DepthLibraries, AnExrIsItsDisplayWindow) {
  Imf::Header header = exr_part("crop", {"Z"});
  header.dataWindow() = {{-2, 3}, {kSize.width - 3, kSize.height + 2}};
  header.displayWindow() = {{0, 2}, {1, 3}};
  write_exr({header});
  EXPECT_EQ(read().pixels(), (Floats{0, 0, 3, 4}));
  header.displayWindow() = {{0, 0}, {89'999, 89'999}};
  write_exr({header});
  EXPECT_TRUE(is_refused("too large"));
}

TEST_F(DepthLibraries, TheLargestHalfIsTheSky) {
  write_exr({exr_part("sky", {"Z"}, Imf::HALF)}, 65504);
  EXPECT_EQ(read().pixels(), Floats(kSize.area()));
}

}  // namespace
}  // namespace phaselens
