#include "core/formats/points_csv.h"

#include <cmath>

#include "core/formats/point_files.h"
#include "tests/support/expect_error.h"
#include "tests/support/files.h"
#include "tests/support/python_files.h"

namespace phaselens {
namespace {

class PointsCsv : public testing::Test {
 protected:
  std::vector<Query> read(std::string_view text) const {
    return read_queries(folder_.write("points.csv", text), clip_, clip_.all_frames()).points;
  }

  testing::AssertionResult is_refused(std::string_view text,
                                      std::initializer_list<std::string_view> parts) const {
    return test::fails_with([&] { read(text); }, parts);
  }

  const test::TempFolder folder_;
  const ClipInfo clip_{"clip.mp4", {1920, 1080}, 10};
  const std::vector<Query> clean_{{"0", {0, 1234.5F, 20}}, {"1", {3, 0.25F, 7.125F}}};
};

TEST_F(PointsCsv, QueriesAreReadAsPeopleSaveThem) {
  for (const std::string_view text : {
           "id,frame,x,y\n0,0,1234.5,20\n1,3,0.25,7.125\n",
           "\xEF\xBB\xBFID,Frame,X,Y\r\n0,0,1234.5,20\r\n1,3,0.25,7.125",
           "id,frame,x,y\r0,0,1234.5,20\r1,3,0.25,7.125\r",
           "y, x, t\n20, 1234.5, 0\n7.125, .25, 3.0\n",
           "id;frame;x;y\n0;0;1234,5;20\n1;3;0,25;7,125\n",
           "sep=;\nid;frame;x;y\n0;0;1.234,50;20,00\n1;3;0,25;7,125\n",
           "id,frame,x,y\n0,0,\"1,234.5\",20\n1,3,0.25,7.125\n",
           "id,frame,x,y\n0,0,\"1234,5\",20\n1,3,\"0,25\",\"7,125\"\n",
           "id\tframe\tx (px)\ty (px)\n0\t0\t1234.5\t20\n1\t3\t0.25\t7.125\n",
           ",id,frame,x,y,note\n7,0,0,1234.5,20,\"a, \"\"b\"\"\nc\"\n8,1,3,0.25,7.125,\n",
           "Frame x y, take 2\n\n\"id\",\"frame\",\"x\",\"y\"\n\n0,0,1234.5,20\n,,,\n1,3,0.25,7.125,,\n\n",
           "# t x y\n0.0e+00  1.2345e+03 2.0e+01\n3.0e+00 2.5e-01  7.125e+00\n",
       }) {
    EXPECT_EQ(read(text), clean_) << text;
  }
}

TEST_F(PointsCsv, OtherEncodingsKeepTheirLetters) {
  const std::u16string text = u"\uFEFFid\tframe\tx\ty\r\n点é\t1\t2\t3\r\n";
  std::string bytes(reinterpret_cast<const char*>(text.data()), 2 * text.size());
  const std::vector<Query> expected{{"点é", {1, 2, 3}}};
  EXPECT_EQ(read(bytes), expected);
  EXPECT_EQ(read(bytes.substr(2)), expected);
  for (std::size_t i = 0; i < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  EXPECT_EQ(read(bytes), expected);
  EXPECT_EQ(read("id,frame,x,y\ncaf\xE9,1,2,3\n").at(0).id, "café");
}

TEST_F(PointsCsv, TroubleIsNamedWithItsLine) {
  EXPECT_TRUE(
      is_refused("id,frame,x,y\n\na,0,2000,5\n", {"points.csv, line 3", "'a'", "outside the 1920x1080"}));
  EXPECT_TRUE(is_refused("id,frame,x,y\na,10,1,5\n", {"line 2", "frame 10", "0 to 9"}));
  EXPECT_TRUE(is_refused("id,frame,x,y\na,1.5,1,5\n", {"line 2", "whole number"}));
  EXPECT_TRUE(is_refused("id,frame,x,y\na,0,nan,5\n", {"line 2", "'nan'", "not a number"}));
  EXPECT_TRUE(is_refused("id,frame,x,y\na,0,1\n", {"line 2", "y is missing"}));
  EXPECT_TRUE(is_refused("id,frame,x,y\na,0,1,5\na,0,2,5\n", {"line 3", "line 2"}));
  EXPECT_TRUE(is_refused("id,frame,x,y\na,0,1,5,2,5\n", {"line 2", "6 values under 4"}));
  EXPECT_TRUE(is_refused("id,frame,x,y\n\"a,0,1,5\n", {"line 2", "never closed"}));
  EXPECT_TRUE(is_refused("id;frame;x;y\na;0;1.234;5\n", {"line 2", "a decimal or a thousand"}));
  EXPECT_TRUE(is_refused("id;frame;x;y\na;0;1,5;5\nb;0;1.5;5\n", {"line 3", "another decimal mark"}));
  EXPECT_TRUE(is_refused("id,time,x,y\na,0.2,1,5\n", {"line 1", "no column named frame"}));
  EXPECT_TRUE(is_refused("frame,x,y,X\n0,1,5,2\n", {"two columns are named x"}));
  EXPECT_TRUE(is_refused("0,0,1,5\n", {"no header"}));
  EXPECT_TRUE(is_refused("id,frame,x,y\n", {"no queries"}));
  EXPECT_TRUE(is_refused("", {"empty"}));
  EXPECT_TRUE(is_refused(std::string_view("PK\3\4\0\0\1", 7), {"not a text file"}));
}

TEST_F(PointsCsv, IdsStayTextAndComeBackAsTheyWere) {
  std::vector<Query> queries;
  for (const char* id : {"=1+1", "@cmd", "-3", "a,\"b\"", "'=x", "+ tip", "#1", "нос"})
    queries.push_back({id, {1, 0.1F, 1080}});
  OutputFile file(folder_ / "out.csv");
  write_queries_csv(file, queries);
  file.commit();
  const std::string text = test::read_file(folder_ / "out.csv");
  EXPECT_TRUE(
      test::mentions(text, {"\n'=1+1,1,0.1,1080\n", "\n'@cmd,", "\n-3,", "\n\"a,\"\"b\"\"\",", "\n'+ tip,"}));
  EXPECT_EQ(read(text), queries);
}

TEST_F(PointsCsv, OtherToolsTablesGiveEachPointsFirstSighting) {
  const auto expect = [&](std::string_view text, const char* first, const char* second, int frame = 2) {
    EXPECT_EQ(read(text), (std::vector<Query>{{first, {0, 64.5F, 48}}, {second, {frame, 96, 24}}})) << text;
  };
  expect("x,y\n64.5,48\n96,24\n", "0", "1", 0);
  expect(" ,Label,Area,X,Y,Slice\n1,stack.tif,0,64.5,48,1\n2,stack.tif,0,96,24,3\n", "0", "1");
  expect(" ,X,Y,Ch,Slice,Frame\n1,64.5,48,1,7,1\n2,96,24,1,7,3\n", "0", "1");
  expect(" ,Mean,X,Y,Frame\n1,9,64.5,48,1\n2,9,96,24,3\n", "0", "1");
  expect("id,frame,x,y,slice\na,0,64.5,48,7\nb,2,96,24,7\n", "a", "b");
  expect("Track n°\tSlice n°\tX\tY\n1\t1\t64.5\t48\n1\t2\t60\t40\n2\t3\t96\t24\n", "1", "2");
  expect("frame,y,x,mass,frame,particle\n0,48,64.5,9,0,4\n2,24,96,9,2,7\n99,47,62,9,99,4\n", "4", "7");
  expect(
      "LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,FRAME\nLabel,Spot ID,Track ID,X,Y,Frame\nLabel,Spot ID,Track "
      "ID,X,Y,Frame\n"
      ",,,(pixel),(pixel),\nID9,9,0,1,1,5\nID8,8,0,64.5,48,0\nID7,7,1,96,24,2\n",
      "0", "1");
  expect(
      "scorer,,,a,a,a,a\nbodyparts,,,nose,nose,tail,tail\ncoords,,,x,y,x,y\n"
      "labeled-data,take1,img000.png,64.5,48,,\nlabeled-data,take1,img002.png,1,1,96,24\n",
      "nose", "tail");
  expect(
      "scorer;n;n;n;n;n;n\r\nindividuals;a;a;a;b;b;b\r\nbodyparts;ear;ear;ear;ear;ear;ear\r\n"
      "coords;x;y;likelihood;x;y;likelihood\r\n0;64,5;48;0,99;5;5;0,01\r\n2;1;1;0,99;96;24;0,9\r\n",
      "a ear", "b ear");
  EXPECT_TRUE(is_refused("POSITION_X,POSITION_Y,FRAME\nX,Y,Frame\nX,Y,Frame\n(micron),(micron),\n1,1,0\n",
                         {"line 4", "micron"}));
}

TEST_F(PointsCsv, WhatIsSkippedIsSaid) {
  const std::string path = folder_.write("t.csv", "id,frame,x,y\na,1,5,5\na,20,6,6\nb,30,7,7\n");
  const PointFile<Query> queries = read_queries(path, clip_, clip_.all_frames());
  EXPECT_EQ(queries.points, (std::vector<Query>{{"a", {1, 5, 5}}}));
  EXPECT_TRUE(test::mentions(queries.notes.at(0) + queries.notes.at(1), {"2 other rows", "1 point"}));
  EXPECT_TRUE(test::mentions(read_tracks(path, clip_).notes.at(0), {"10 frames", "2 rows"}));
}

TEST_F(PointsCsv, FractionsAreScaledAndDoubtedUnlessTheUserHasSaid) {
  const std::string path = folder_.write("f.csv", "t,y,x\n0,0.25,0.75\n");
  const PointFile<Query> guessed = read_queries(path, clip_, clip_.all_frames());
  EXPECT_EQ(guessed.points.at(0).at, (Anchor{0, 1440, 270}));
  const PointFile<Query> told =
      read_queries(path, clip_, clip_.all_frames(), guessed.doubts.at(0).answers[1].reading);
  EXPECT_EQ(told.points.at(0).at, (Anchor{0, 0.75F, 0.25F}));
  EXPECT_TRUE(told.doubts.empty());
}

TEST_F(PointsCsv, ArraysAreReadInTheOrderThatFitsOrIsNamed) {
  const auto queries = [&](const std::string& code, PointReading reading = {}) {
    return read_queries(test::saved_by_python(folder_ / "a", code), clip_, clip_.all_frames(), reading);
  };
  EXPECT_EQ(queries("np.save(file, [[[1., 64, 48]]])").doubts.size(), 1U);
  EXPECT_EQ(read_queries(folder_ / "a", clip_, {0, 10}, {PointOrder::tyx}).points.at(0).at,
            (Anchor{1, 48, 64}));
  EXPECT_EQ(queries("np.save(file, [[1, 48, 1500]])").points.at(0).at, (Anchor{1, 1500, 48}));
  const PointFile<Query> named = queries(
      "t = np.arange(60.).reshape(3, 10, 2); "
      "np.savez_compressed(file, query_points=[[2, 48, 64]], points=t, occluded=t[..., 0] == 24)");
  EXPECT_EQ(named.points.at(0).at, (Anchor{2, 64, 48}));
  EXPECT_TRUE(named.doubts.empty());
  EXPECT_EQ(*read_tracks(folder_ / "a", clip_).points.at(1).track.at(2), (TrackSample{24, 25, 0, 0}));
  EXPECT_EQ(queries("np.save(file, np.arange(60.).reshape(1, 10, 3, 2))").points.at(2).at, (Anchor{0, 4, 5}));
}

TEST_F(PointsCsv, TracksAreWrittenWithTheirTimeAndSource) {
  Track track({0, 3});
  for (int frame = 0; frame < 3; ++frame) track.set(frame, {1, 2, 1, 1});
  OutputFile file(folder_ / "out.csv");
  write_tracks_csv(file, std::vector<Query>{{"a", {0, 1, 2}, {{2, 1, 2}}}}, std::vector<const Track*>{&track},
                   {}, std::vector{0.0, 0.25, 1.0});
  file.commit();
  EXPECT_EQ(test::read_file(folder_ / "out.csv"),
            "id,frame,x,y,visible,confidence,time_s,source\na,0,1,2,1,1.000,0.000000,query\n"
            "a,1,1,2,1,1.000,0.250000,tracked\na,2,1,2,1,1.000,1.000000,user\n");
}

TEST_F(PointsCsv, OtherTrackersTracksAreRead) {
  const auto tracks =
      read_tracks(
          folder_.write("t.csv", "track_id,t,x,y,occluded\nb,4,1.5,2,False\na,0,,,True\nb,2,3,4,false\n"),
          clip_)
          .points;
  ASSERT_EQ(tracks.size(), 2U);
  EXPECT_EQ(*tracks[0].track.at(4), (TrackSample{1.5F, 2, 1, 1}));
  EXPECT_EQ(tracks[0].track.at(3), nullptr);
  EXPECT_TRUE(std::isnan(tracks[1].track.at(0)->x));
  EXPECT_FALSE(tracks[1].track.at(0)->visible);
  EXPECT_TRUE(test::fails_with(
      [&] { read_tracks(folder_.write("t.csv", "id,frame,x,y\na,1,1,1\na,1,2,2\n"), clip_); },
      {"line 3", "second row"}));
}

}  // namespace
}  // namespace phaselens
