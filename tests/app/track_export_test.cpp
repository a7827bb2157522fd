#include <gtest/gtest.h>

#include "core/formats/recording/recording_writer.h"
#include "core/media/clip.h"
#include "core/media/texture_clip.h"
#include "tests/support/python_files.h"

namespace phaselens {
namespace {

using test::read_file;
using test::run_phaselens;

class TrackExport : public testing::Test {
 protected:
  void track(std::vector<std::string> more) const {
    more.insert(more.begin(), {"track", video_, "--queries", queries_, "--device", "cpu"});
    const test::Finished done = run_phaselens(more);
    ASSERT_EQ(done.status, 0) << done.err;
  }

  // The code has the archive as `a`, and the CSV's rows as `rows`.
  void check_in_python(const std::string& code) const {
    test::saved_by_python(folder_ / "unused",
                          "import csv; a = np.load(path[:-6] + 't.npz'); "
                          "rows = list(csv.DictReader(open(path[:-6] + 't.csv', encoding='utf-8'))); " +
                              code);
  }

  const test::TempFolder folder_;
  const std::string video_ = write_clip(folder_ / "clip.mp4", {{160, 120}}, 12);
  const std::string queries_ = folder_.write("queries.csv", "id,frame,x,y\n7,3,60,40\nÅsa 🐎,5,90.25,50\n");
};

TEST_F(TrackExport, AnArchiveHasTheTablesNumbersInTapVidsLayoutAndIsReadBack) {
  track({"--frames", "2:10", "--out", folder_ / "t.csv", "--record", folder_ / "t.phaselens"});
  track({"--frames", "2:10", "--out", folder_ / "t.npz"});
  check_in_python(
      "column = lambda name: np.array([float(r[name]) for r in rows]).reshape(2, 8); "
      "assert np.allclose(a['points'], np.dstack([column('x'), column('y')])); "
      "assert a['occluded'].dtype == bool and (a['occluded'] == (column('visible') == 0)).all(); "
      "assert a['query_points'].tolist() == [[1, 40, 60], [3, 50, 90.25]]; "
      "assert np.allclose(a['confidence'], column('confidence'), atol=1e-3); "
      "assert np.allclose(a['time_s'], column('time_s')[0]) and a['time_s'][0] > 0; "
      "assert a['ids'].tolist() == [rows[0]['id'], rows[-1]['id']]; "
      "assert a['placed'].ravel().tolist() == [r['source'] != 'tracked' for r in rows]");
  ASSERT_EQ(run_phaselens({"export", folder_ / "t.phaselens", "--tracks", folder_ / "again.npz"}).status, 0);

  const ClipInfo clip = open_clip(video_)->info();
  const NamedTrack table = read_tracks(folder_ / "t.csv", clip).points.at(1);
  for (const char* name : {"t.npz", "again.npz"}) {
    EXPECT_EQ(read_queries(folder_ / name, clip, clip.all_frames()).points,
              read_queries(queries_, clip, clip.all_frames()).points);
    const NamedTrack archived = read_tracks(folder_ / name, clip).points.at(1);
    EXPECT_EQ(archived.id, table.id);
    EXPECT_EQ(archived.track.frames(), table.track.frames());
    EXPECT_EQ(archived.track.at(9)->x, table.track.at(9)->x);
  }
}

TEST_F(TrackExport, ARecordingsEditsHoldWhenItIsRunAgainOrExported) {
  track({"--record", folder_ / "plain.phaselens", "--truth", queries_});
  Recording recording = open_recording(folder_ / "plain.phaselens");
  EXPECT_EQ(recording.setup.truth.path, queries_);
  recording.queries[0].place({8, 70, 44});
  const TrackEdits edits{{{{4, 6}, false}}, {1, 10}, Rgb{1, 2, 3}, "=legs"};
  RecordingWriter writer(folder_ / "edited.phaselens", "");
  writer.set_setup(recording.setup);
  writer.set_points({{0, recording.queries[0]}, {1, recording.queries[1]}});
  writer.set_edits({{0, edits}});
  writer.close();

  const std::string again = folder_ / "again.phaselens";
  ASSERT_EQ(
      run_phaselens({"run", folder_ / "edited.phaselens", "--out", folder_ / "run.csv", "--record", again})
          .status,
      0);
  EXPECT_EQ(open_recording(again).edits, (std::vector{edits, TrackEdits()}));
  for (const char* name : {"t.csv", "t.npz"}) run_phaselens({"export", again, "--tracks", folder_ / name});
  EXPECT_EQ(read_file(folder_ / "t.csv"), read_file(folder_ / "run.csv"));
  check_in_python(
      "own = {int(r['frame']): r for r in rows if r['id'] == '7'}; "
      "assert list(own) == list(range(1, 10)) and own[1]['group'] == \"'=legs\"; "
      "assert [f for f in own if own[f]['visible'] == '0'] == [4, 5]; "
      "assert {f: r['source'] for f, r in own.items() if r['source'] != 'tracked'} == {3: 'query', 8: "
      "'user'}; "
      "assert np.flatnonzero(a['occluded'][0]).tolist() == [0, 4, 5, 10, 11]; "
      "assert np.isnan(a['points'][0, 10]).all() and a['groups'].tolist() == ['=legs', '']");
}

}  // namespace
}  // namespace phaselens
