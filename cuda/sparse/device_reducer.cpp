#include "cuda/sparse/device_reducer.h"

#include <bit>

#include "cuda/sparse/sparse_reduce_module.h"

namespace phaselens {
namespace {

using portable::GridWork;
using portable::kBlockThreads;

const Label kDownloadBlocks = "download blocks";
const Label kDownloadCount = "download count";

}  // namespace

DeviceReducer::DeviceReducer(const SparseJob& job, TimedDevice& device) : job_(job), device_(device) {
  device.load(reduce_, sparse_reduce_module(), "reduce_mask", kBlockThreads, "sparse");
  std::vector<GridWork> works;
  int words = 0;
  int listed = 0;
  for (const BlockGrid& grid : job.grids) {
    const auto lanes = static_cast<int>(std::bit_ceil(static_cast<unsigned>(grid.side)));
    works.push_back({grid, lanes, divide_up(block_count(grid), kBlockThreads / lanes), words, listed});
    // One more word counts the groups that are done.
    words += divide_up(block_count(grid), 32) + 1;
    if (job.syncs_on_host) {
      lists_.emplace_back(device, block_count(grid) + 1);
    } else {
      listed += block_count(grid) + 1;
    }
  }
  if (!job.syncs_on_host) lists_.emplace_back(device, listed);
  works_ = {device, works, "upload grids"};
  marks_ = {device, std::vector<unsigned>(words), "upload grids"};
  for (Buffer& bits : active_) bits = device.acquire(MemoryKind::device, words * sizeof(unsigned));
}

void DeviceReducer::launch(DeviceMemory mask, int first, int count) {
  const int groups = std::ranges::max(works_.host().subspan(first, count), {}, &GridWork::groups).groups;
  device_.launch(reduce_, Blocks{groups, count}.moving(job_.size.area() * sizeof(std::uint16_t)), mask,
                 job_.size.width, job_.size.height, works_.device(), first, marks_.device(),
                 active_[0].device(), lists_[first].device());
}

DeviceBlocks DeviceReducer::reduce(DeviceMemory mask) {
  std::swap(active_[0], active_[1]);
  const int grids = static_cast<int>(job_.grids.size());
  if (job_.syncs_on_host) {
    for (int grid = 0; grid < grids; ++grid) {
      launch(mask, grid, 1);
      lists_[grid].download(kDownloadBlocks);
      device_.synchronize();
    }
  } else {
    launch(mask, 0, grids);
  }
  return {lists_[0].device(), job_.syncs_on_host ? lists_[0].host()[0] : block_count(job_.grids[0]),
          active_[0].device(), active_[1].device(), lists_[0].host().first(1)};
}

void DeviceReducer::read_back() const {
  if (job_.syncs_on_host) return;
  job_.read_back == SparseReadBack::everything ? lists_[0].download(kDownloadBlocks)
                                               : lists_[0].download(kDownloadCount, 1);
}

void DeviceReducer::describe(SparseResult& result) const {
  result.active_blocks = lists_[0].finished()[0];
  if (job_.read_back != SparseReadBack::everything) return;
  for (std::size_t grid = 0; grid < job_.grids.size(); ++grid) {
    const std::span<const int> list =
        lists_[job_.syncs_on_host ? grid : 0].finished().subspan(works_.host()[grid].list_start);
    result.blocks.push_back(list.subspan(1, list[0]));
  }
}

}  // namespace phaselens
