// Turning the replica and the prediction into a Scene.
#pragma once

#include <deque>

#include "pileup/sdk/scene.h"
#include "predictor.h"

namespace pileup::sdk {

/// The two server times that one picture shows.
struct DrawTimes {
  double interpolated = 0;  ///< For bodies that are drawn from snapshots.
  double predicted = 0;     ///< For the cars, and the props near them.
};

/// Sets the specs, cars, props and joints.
void show_live_bodies(Replica& replica, const Predictor& predictor, DrawTimes times, Scene& scene);

/// Holds each impact until the picture reaches it.
class ImpactQueue {
 public:
  /// The hits on `predicted_car` are shown at once, unless prediction has shown them already.
  void add_reported(std::span<const Contact> contacts, double time, CarId predicted_car);
  void add_predicted(std::span<const Contact> contacts, double time);
  void take_due(double time, std::vector<Contact>& due);

 private:
  void add(const Contact& contact, double time);

  std::deque<std::pair<double, Contact>> impacts_;
  double last_predicted_time_ = 0;
};

}  // namespace pileup::sdk
