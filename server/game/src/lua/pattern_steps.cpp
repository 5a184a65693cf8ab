// Lua's matcher backtracks, and nothing can stop it once it has begun. So its work is counted
// first: for each item of the pattern, the number of ways to arrive at each place in the subject.
#include <cctype>
#include <numeric>
#include <vector>

#include "lua/interpreter.h"

namespace pileup::game {
namespace {

/// For the letter after a "%".
bool in_class(unsigned char c, unsigned char letter) {
  using Test = int (*)(int);
  static constexpr std::string_view kLetters = "acdglpsuwx";
  static const Test kTests[] = {::isalpha, ::iscntrl, ::isdigit, ::isgraph, ::islower,
                                ::ispunct, ::isspace, ::isupper, ::isalnum, ::isxdigit};
  const std::size_t index = kLetters.find(static_cast<char>(std::tolower(letter)));
  if (index == kLetters.npos) return c == letter;
  return (kTests[index](c) != 0) != (std::isupper(letter) != 0);
}

/// `item` is one character, a class or a set.
bool item_matches(std::string_view item, unsigned char c) {
  const auto at = [&](std::size_t i) { return static_cast<unsigned char>(item[i]); };
  if (item.size() == 1) return item[0] == '.' || at(0) == c;
  if (item[0] == '%') return in_class(c, at(1));
  const bool negated = item[1] == '^';
  for (std::size_t i = negated ? 2 : 1; i + 1 < item.size(); ++i) {
    bool found = at(i) == c;
    if (item[i] == '%') {
      found = in_class(c, at(++i));
    } else if (item[i + 1] == '-' && i + 3 < item.size()) {
      found = at(i) <= c && c <= at(i + 2);
      i += 2;
    }
    if (found) return !negated;
  }
  return negated;
}

std::string_view take_item(std::string_view& pattern) {
  std::size_t size = pattern[0] == '%' ? 2 : 1;
  if (pattern[0] == '[') {
    size += pattern.starts_with("[^") ? 1 : 0;
    do {
      size += size < pattern.size() && pattern[size] == '%' ? 2 : 1;
    } while (size < pattern.size() && pattern[size] != ']');
    ++size;
  }
  const std::string_view item = pattern.substr(0, size);
  pattern.remove_prefix(item.size());
  return item;
}

}  // namespace

double pattern_steps(std::string_view subject, std::string_view pattern) {
  const auto length = static_cast<double>(subject.size());
  std::vector<double> ways(subject.size() + 1, 1);
  if (pattern.starts_with('^')) {
    std::fill(ways.begin() + 1, ways.end(), 0);
    pattern.remove_prefix(1);
  }
  double steps = length;
  while (!pattern.empty() && steps < 1e15) {
    const double arrivals = std::accumulate(ways.begin(), ways.end(), 0.0);
    std::string_view item = take_item(pattern);
    if (item == "%f" && !pattern.empty()) {
      steps += arrivals * static_cast<double>(take_item(pattern).size());
      continue;
    }
    steps += arrivals * static_cast<double>(item.size());
    if (item == "(" || item == ")" || (item == "$" && pattern.empty())) continue;

    char repeat = 0;
    if (item == "%b" || (item.size() == 2 && item[0] == '%' && item[1] >= '0' && item[1] <= '9')) {
      // A balanced pair or an earlier capture may be any run of characters.
      pattern.remove_prefix(item == "%b" ? std::min<std::size_t>(2, pattern.size()) : 0);
      item = ".";
      repeat = '*';
    } else if (!pattern.empty() && std::string_view("*+-?").find(pattern[0]) != pattern.npos) {
      repeat = pattern[0];
      pattern.remove_prefix(1);
    }
    const bool loops = repeat != 0 && repeat != '?', optional = repeat != 0 && repeat != '+';
    double carried = 0;  // The ways that have just matched the character before.
    for (std::size_t i = 0; i < ways.size(); ++i) {
      const double here = ways[i];
      ways[i] = carried + (optional ? here : 0);
      steps += carried * static_cast<double>(item.size());
      const double onward = here + (loops ? carried : 0);
      const bool matches = onward > 0 && i < subject.size() &&
                           item_matches(item, static_cast<unsigned char>(subject[i]));
      carried = matches ? onward : 0;
    }
  }
  return steps;
}

}  // namespace pileup::game
