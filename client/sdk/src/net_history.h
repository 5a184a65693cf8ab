#pragma once

#include <vector>

#include "pileup/sdk/stats.h"

namespace pileup::sdk {

/// Samples a connection's figures for a graph.
class NetHistory {
 public:
  void record(const NetStats& stats, double now);
  const std::vector<NetSample>& samples() const { return samples_; }

 private:
  std::vector<NetSample> samples_;
  NetStats last_;
  double last_time_ = 0, next_time_ = 0;
  float largest_correction_m_ = 0;
};

}  // namespace pileup::sdk
