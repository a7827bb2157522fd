#include "cuda/sparse/device_reducer.h"

#include <bit>

#include "cuda/sparse/sparse_reduce_module.h"

namespace phaselens {
namespace {

using portable::GridWork;
using portable::kBlockThreads;

const Label kUploadGrids = "upload grids";
const Label kDownloadBlocks = "download blocks";
const Label kDownloadCount = "download count";

int words_of(const BlockGrid& grid) { return divide_up(block_count(grid), 32); }

}  // namespace

DeviceReducer::DeviceReducer(const SparseJob& job, TimedDevice& device)
    : job_(job), device_(device), sides_(device) {
  device.load(reduce_, sparse_reduce_module(), "reduce_mask", kBlockThreads, "sparse");
  const auto add_list = [&](int length) {
    lists_[0].emplace_back(device, std::vector<int>(length), kUploadGrids);
    lists_[1].emplace_back(device, length);
  };
  std::vector<GridWork> works;
  int words = 0;
  int listed = 0;
  for (const BlockGrid& grid : job.grids) {
    const auto lanes = static_cast<int>(std::bit_ceil(static_cast<unsigned>(grid.side)));
    works.push_back({grid, lanes, divide_up(block_count(grid), kBlockThreads / lanes), words, listed});
    words += words_of(grid);
    if (job.syncs_on_host) {
      add_list(block_count(grid) + 1);
    } else {
      listed += block_count(grid) + 1;
    }
  }
  if (!job.syncs_on_host) add_list(listed);
  works_ = {device, works, kUploadGrids};
  for (Buffer& bits : active_) bits = device.acquire(MemoryKind::device, words * sizeof(unsigned));
}

void DeviceReducer::launch(DeviceMemory mask, int first, int count) {
  int groups = 0;
  std::size_t bytes = job_.size.area() * sizeof(std::uint16_t);
  for (const GridWork& work : works_.host().subspan(first, count)) {
    groups = std::max(groups, work.groups);
    bytes += 2 * sizeof(unsigned) * words_of(work.grid);
  }
  // Of a batch's lists, only the first one's length comes back.
  const StagedBuffer<int>& list = lists_[side_][first];
  device_.launch(reduce_, Blocks{groups, count}.moving(bytes, sizeof(int), list.host().first(1)), mask,
                 job_.size.width, job_.size.height, works_.device(), first, active_[side_].device(),
                 list.device(), lists_[1 - side_][first].device());
}

DeviceBlocks DeviceReducer::reduce(DeviceMemory mask) {
  side_ = sides_.launching() = 1 - side_;
  const int grids = static_cast<int>(job_.grids.size());
  if (job_.syncs_on_host) {
    for (int grid = 0; grid < grids; ++grid) {
      launch(mask, grid, 1);
      lists_[side_][grid].download(kDownloadBlocks);
      device_.synchronize();
    }
  } else {
    launch(mask, 0, grids);
  }
  const StagedBuffer<int>& list = lists_[side_][0];
  return {list.device(), job_.syncs_on_host ? list.host()[0] : block_count(job_.grids[0]),
          active_[side_].device(), active_[1 - side_].device(), list.host().first(1)};
}

void DeviceReducer::read_back() const {
  if (job_.syncs_on_host) return;
  const StagedBuffer<int>& list = lists_[side_][0];
  job_.read_back == SparseReadBack::everything ? list.download(kDownloadBlocks)
                                               : list.download(kDownloadCount, 1);
}

void DeviceReducer::describe(SparseResult& result) const {
  const std::vector<StagedBuffer<int>>& lists = lists_[sides_.finished()];
  result.active_blocks = lists[0].finished()[0];
  if (job_.read_back != SparseReadBack::everything) return;
  for (std::size_t grid = 0; grid < job_.grids.size(); ++grid) {
    const std::span<int> list =
        lists[job_.syncs_on_host ? grid : 0].finished().subspan(works_.host()[grid].list_start);
    const std::span<int> blocks = list.subspan(1, list[0]);
    std::ranges::sort(blocks);
    result.blocks.emplace_back(blocks);
  }
}

}  // namespace phaselens
