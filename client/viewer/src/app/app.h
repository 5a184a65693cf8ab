#pragma once

#include <memory>

#include "app/options.h"
#include "app/settings.h"
#include "pileup/sdk/client.h"

namespace pileup::viewer {

/// Opens the window, and returns when the player quits or the frames asked for are drawn. Throws
/// InputError for a bad address or replay, and std::runtime_error if there is no display or the
/// server named in `options` cannot be joined.
void run_viewer(const ViewerOptions& options);

/// The same, for a platform that runs the loop itself.
class Viewer {
 public:
  virtual ~Viewer() = default;
  /// Draws a frame without waiting. False once the player has quit.
  virtual bool step() = 0;
  /// Null unless a server is joined, or being joined.
  virtual Client* client() = 0;
  virtual const ViewerSettings& settings() const = 0;
};

/// `options` must outlive it.
std::unique_ptr<Viewer> open_viewer(const ViewerOptions& options);

}  // namespace pileup::viewer
