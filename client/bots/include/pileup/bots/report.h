// A Report in its three forms.
#pragma once

#include <string>
#include <vector>

#include "pileup/bots/measurements.h"

namespace pileup::bots {

struct ReportRow {
  std::string label;
  std::string value;
};

/// Whether the server kept up, and the worst reason why not.
RunVerdict verdict_of(const Report& report);

/// The figures in words, as the text and the page show them.
std::vector<ReportRow> report_rows(const Report& report);
/// Empty unless the bots' own process held the figures back.
std::string bottleneck_warning(const Report& report);

std::string report_text(const Report& report);
std::string report_json(const Report& report);
/// One page with plots, which needs no script and no other file.
std::string report_html(const Report& report);

std::string progress_line(const TimelinePoint& point, const ConnectionCounts& connections);

}  // namespace pileup::bots
