#pragma once

#include "core/pipeline/device_lock.h"
#include "core/run/backend_pool.h"
#include "core/run/run_request.h"

namespace phaselens {

// The one way that a pipeline runs, for the command line, the window, previews, exports and experiments. It
// owns the open devices, the loaded networks, and the lock that keeps a measured run undisturbed. Several
// threads may use it, but previews come from one.
class Runner {
 public:
  // Both must outlive it.
  Runner(const Registry& registry, const DeviceCatalog& catalog);
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  const Registry& registry() const { return registry_; }
  const DeviceCatalog& catalog() const { return catalog_; }

  // Throws Error, Cancelled or StreamEnded. A preview keeps its tasks for the next one of the same setup.
  RunOutcome run(const RunRequest& request, const RunObserver& observer = {});
  // On the previews' thread: lets go of the last one's clip, and has the next read its files afresh.
  void drop_preview();

  // Lends a device, with the lock held, to a study that drives it by hand.
  void measure_on(const std::string& device, const std::stop_token& stop,
                  const std::function<void(Backend&)>& study);
  // For heavy work that is no pipeline, such as encoding a frame. It waits until no run is being measured.
  void in_background(const std::stop_token& stop, const std::function<void()>& work);
  // The next measured run on it starts cold.
  void close(const std::string& device) { backends_.close(device); }

 private:
  class Preview;

  std::string device_for(const Setup& setup) const;
  RunOutcome run_whole(const RunRequest& request, const RunObserver& observer);
  RunOutcome run_preview(const RunRequest& request, const RunObserver& observer);

  const Registry& registry_;
  const DeviceCatalog& catalog_;
  DeviceLock lock_;
  BackendPool backends_{catalog_};
  // Apart, so that a preview never warms what a measured run is about to time.
  BackendPool preview_backends_{catalog_};
  std::unique_ptr<SessionCache> sessions_;
  SharedState shared_;
  std::unique_ptr<Preview> preview_;
};

}  // namespace phaselens
