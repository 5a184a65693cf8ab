// Which of a file's lines is the road.
#include <algorithm>
#include <array>

#include "circuit/edges.h"
#include "circuit/geo_lines.h"
#include "pileup/base/text.h"
#include "text_file.h"

namespace pileup::import {
namespace {

using LineNumbers = std::vector<std::size_t>;

bool is_named(const GeoLine& line, std::initializer_list<std::string_view> any) {
  const std::vector<std::string> words = words_of(line.name);
  return std::ranges::find_first_of(words, any) != words.end();
}

class LineChooser {
 public:
  explicit LineChooser(std::vector<GeoLine> lines) : lines_(std::move(lines)) {
    for (const GeoLine& line : lines_) {
      Vector at = geocentric(line.points.front());
      Extent& extent = extents_.emplace_back(Extent{{at, geocentric(line.points.back())}});
      for (const GeoPoint& point : line.points) {
        const Vector next = geocentric(point);
        extent.metres += length(next - at);
        at = next;
      }
    }
  }

  /// The lines that have this name or, failing that, the one with this number.
  LineNumbers find(const std::string& wanted, const std::string& file) const {
    LineNumbers found =
        all_that([&](auto& line) { return lower_case(line.name) == lower_case(wanted); });
    for (std::size_t i = 0; i < lines_.size() && found.empty(); ++i) {
      if (wanted == std::to_string(i + 1)) found = {i};
    }
    if (found.empty())
      refuse("{}: it has no line {}; it has {}", file, in_quotes(wanted), listing());
    return found;
  }

  /// The pieces of the centre line, or of each edge.
  std::vector<LineNumbers> likeliest() const {
    const LineNumbers left = all_that([](auto& l) {
      return is_named(l, {"left", "inner", "inside"});
    });
    const LineNumbers right = all_that([](auto& l) {
      return is_named(l, {"right", "outer", "outside"});
    });
    if (!left.empty() && !right.empty() && are_edges(chain(left), chain(right)))
      return {chain(std::min(left, right)), chain(std::max(left, right))};

    LineNumbers rest = all_that([](auto& l) { return !is_named(l, {"pit", "pits", "pitlane"}); });
    if (rest.empty()) rest = all_that([](auto&) { return true; });
    const LineNumbers first = chain(rest);
    std::erase_if(rest, [&](std::size_t i) { return std::ranges::count(first, i) > 0; });
    if (rest.empty() || !are_edges(first, chain(rest))) return {first};
    return {std::min(first, chain(rest)), std::max(first, chain(rest))};
  }

  /// The longest of `candidates`, with those that carry it on: round a loop, if there is one.
  LineNumbers chain(const LineNumbers& candidates) const {
    const std::size_t longest =
        std::ranges::max(candidates, {}, [&](std::size_t i) { return extents_[i].metres; });
    ChainSearch onward{candidates, {longest}, extents_[longest].ends[0]};
    extend(onward, extents_[longest].ends[1], 0);
    if (onward.best_is_loop) return onward.best;
    ChainSearch back{candidates, onward.best, Vector{}};
    std::ranges::reverse(back.path);
    extend(back, extents_[longest].ends[0], 0);
    std::ranges::reverse(back.best);
    return back.best;
  }

  /// It runs the way that most of its length was drawn.
  GeoLine joined(const LineNumbers& pieces) const {
    GeoLine whole{lines_[pieces[0]].name};
    const auto& [start, finish] = extents_[pieces[0]].ends;
    Vector end = pieces.size() > 1 && !touches(pieces[1], finish) ? finish : start;
    double forward = 0;
    for (const std::size_t i : pieces) {
      const bool as_drawn = meet(extents_[i].ends[0], end);
      const std::vector<GeoPoint>& points = lines_[i].points;
      if (as_drawn) whole.points.insert(whole.points.end(), points.begin(), points.end());
      if (!as_drawn) whole.points.insert(whole.points.end(), points.rbegin(), points.rend());
      forward += as_drawn ? extents_[i].metres : -extents_[i].metres;
      end = extents_[i].ends[as_drawn ? 1 : 0];
    }
    if (forward < 0) std::ranges::reverse(whole.points);
    return whole;
  }

  std::string describe(const LineNumbers& pieces) const {
    if (pieces.size() == 1) return "line " + label(pieces[0]);
    return fmt::format("line {} joined to {} more", label(pieces[0]), pieces.size() - 1);
  }

  /// The longest few.
  std::string listing() const {
    constexpr std::size_t kListed = 6;
    LineNumbers order = all_that([](auto&) { return true; });
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return -extents_[i].metres; });
    order.resize(std::min(order.size(), kListed));
    std::ranges::sort(order);
    std::string text;
    for (const std::size_t i : order) text += (text.empty() ? "" : ", ") + label(i);
    return lines_.size() > kListed ? text + " and shorter ones" : text;
  }

 private:
  /// Bound the search among the pieces of a whole street map.
  static constexpr std::size_t kMaxJoinTests = 5'000'000, kMaxPieces = 500;

  struct Extent {
    std::array<Vector, 2> ends;
    double metres = 0;
  };

  struct ChainSearch {
    const LineNumbers& candidates;
    LineNumbers path;
    Vector home;
    LineNumbers best;
    double best_metres = -1;
    bool best_is_loop = false;
    std::size_t tests = 0;
  };

  static bool meet(Vector a, Vector b) { return length(a - b) < 2; }
  bool touches(std::size_t i, Vector place) const {
    return meet(extents_[i].ends[0], place) || meet(extents_[i].ends[1], place);
  }

  template <class Test>
  LineNumbers all_that(Test test) const {
    LineNumbers found;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (test(lines_[i])) found.push_back(i);
    }
    return found;
  }

  void extend(ChainSearch& search, Vector end, double metres) const {
    const bool loop = meet(end, search.home);
    if (std::pair{loop, metres} > std::pair{search.best_is_loop, search.best_metres}) {
      search.best = search.path;
      search.best_metres = metres;
      search.best_is_loop = loop;
    }
    if (loop || search.path.size() >= kMaxPieces) return;
    for (const std::size_t i : search.candidates) {
      if (++search.tests > kMaxJoinTests) return;
      if (!touches(i, end) || std::ranges::count(search.path, i) > 0) continue;
      search.path.push_back(i);
      extend(search, extents_[i].ends[meet(extents_[i].ends[0], end) ? 1 : 0],
             metres + extents_[i].metres);
      search.path.pop_back();
    }
  }

  bool are_edges(const LineNumbers& a, const LineNumbers& b) const {
    const GeoLine first = joined(a);
    return run_side_by_side(projected(first, first.points[0]),
                            projected(joined(b), first.points[0]));
  }

  std::string label(std::size_t i) const {
    const std::string& name = lines_[i].name;
    return fmt::format("{} ({}{}{:.0f} m)", i + 1, name.empty() ? "" : in_quotes(name),
                       name.empty() ? "" : ", ", extents_[i].metres);
  }

  std::vector<GeoLine> lines_;
  std::vector<Extent> extents_;
};

}  // namespace

std::vector<GeoLine> choose_lines(std::vector<GeoLine> lines,
                                  const std::vector<std::string>& wanted, const std::string& file,
                                  Draft& draft) {
  const std::size_t count = lines.size();
  const LineChooser chooser(std::move(lines));
  std::vector<LineNumbers> chosen;
  for (const std::string& name : wanted) chosen.push_back(chooser.chain(chooser.find(name, file)));
  if (wanted.empty()) chosen = chooser.likeliest();
  if (wanted.empty() && count > 1) {
    draft.warn(
        "{}: of its {} lines, {} taken as the {}; to choose, name the file in a level file with "
        "line = 1, or line = [1, 2] for two edges. It has {}",
        file, count,
        chosen.size() == 1 ? chooser.describe(chosen[0]) + " was"
                           : fmt::format("{} and {} were", chooser.describe(chosen[0]),
                                         chooser.describe(chosen[1])),
        chosen.size() == 1 ? "centre line" : "edges", chooser.listing());
  }
  std::vector<GeoLine> result;
  for (const LineNumbers& pieces : chosen) result.push_back(chooser.joined(pieces));
  return result;
}

}  // namespace pileup::import
