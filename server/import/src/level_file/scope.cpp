#include "level_file/scope.h"

#include <array>
#include <bit>
#include <charconv>

#include "geometry.h"
#include "mix_bits.h"
#include "pileup/base/text.h"
#include "refuse.h"
#include "text_file.h"

namespace pileup::import {
namespace {

constexpr int kMaxExpressionDepth = 64;
constexpr std::size_t kMaxFilledText = 4096;

using Operands = std::array<double, 3>;

struct Function {
  std::string_view name;
  std::size_t count;
  double (*apply)(Operands);
};

double angle_argument(double angle) {
  if (!(std::abs(angle) < 1e6)) refuse("an angle of {:g} is too large", angle);
  return angle;
}

const Function kFunctions[] = {
    {"sin", 1, [](Operands a) { return exact::sin(angle_argument(a[0])); }},
    {"cos", 1, [](Operands a) { return exact::cos(angle_argument(a[0])); }},
    {"tan", 1, [](Operands a) { return exact::sin(angle_argument(a[0])) / exact::cos(a[0]); }},
    {"atan2", 2, [](Operands a) { return exact::atan2(a[0], a[1]); }},
    {"sqrt", 1, [](Operands a) { return std::sqrt(a[0]); }},
    {"abs", 1, [](Operands a) { return std::abs(a[0]); }},
    {"floor", 1, [](Operands a) { return std::floor(a[0]); }},
    {"ceil", 1, [](Operands a) { return std::ceil(a[0]); }},
    {"round", 1, [](Operands a) { return std::round(a[0]); }},
    {"min", 2, [](Operands a) { return std::min(a[0], a[1]); }},
    {"max", 2, [](Operands a) { return std::max(a[0], a[1]); }},
    {"clamp", 3, [](Operands a) { return std::min(std::max(a[0], a[1]), a[2]); }},
    {"if", 3, [](Operands a) { return a[0] != 0 ? a[1] : a[2]; }},
    {"random", 1,
     [](Operands a) { return random_share(std::bit_cast<std::uint64_t>(a[0] + 0.0)); }},
};

double raised(double base, double exponent) {
  if (!(std::abs(exponent) <= 64)) refuse("an exponent of {:g} is over the limit of 64", exponent);
  if (exponent != std::floor(exponent))
    return base >= 0 && std::isfinite(base) ? exact::pow(base, exponent) : std::nan("");
  double result = 1;
  for (int i = 0; i < std::abs(exponent); ++i) result *= base;
  return exponent < 0 ? 1 / result : result;
}

struct Operator {
  std::string_view sign;
  int precedence;
  double (*apply)(double, double);
};

constexpr int kPowerPrecedence = 6;

/// A sign comes before any that it starts with.
const Operator kOperators[] = {
    {"||", 1, [](double a, double b) -> double { return a != 0 || b != 0; }},
    {"&&", 2, [](double a, double b) -> double { return a != 0 && b != 0; }},
    {"==", 3, [](double a, double b) -> double { return a == b; }},
    {"!=", 3, [](double a, double b) -> double { return a != b; }},
    {"<=", 3, [](double a, double b) -> double { return a <= b; }},
    {">=", 3, [](double a, double b) -> double { return a >= b; }},
    {"<", 3, [](double a, double b) -> double { return a < b; }},
    {">", 3, [](double a, double b) -> double { return a > b; }},
    {"+", 4, [](double a, double b) { return a + b; }},
    {"-", 4, [](double a, double b) { return a - b; }},
    {"*", 5, [](double a, double b) { return a * b; }},
    {"/", 5, [](double a, double b) { return a / b; }},
    {"%", 5, [](double a, double b) { return a - b * std::floor(a / b); }},
    {"^", kPowerPrecedence, raised},
};

class ExpressionReader {
 public:
  ExpressionReader(std::string_view text, const Scope& scope) : rest_(text), scope_(scope) {}

  double whole() {
    const double value = operation(1);
    if (!take("") || !rest_.empty()) refuse("cannot read it from {}", in_quotes(rest_));
    if (!std::isfinite(value)) refuse("it has no finite value");
    return value;
  }

 private:
  bool take(std::string_view sign) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) refuse("\"{}\" is missing", sign);
  }

  double operation(int least_precedence) {
    if (++depth_ > kMaxExpressionDepth) refuse("nested more than {} deep", kMaxExpressionDepth);
    double value = operand();
    while (const Operator* next = take_operator(least_precedence)) {
      const double right = operation(std::min(next->precedence + 1, kPowerPrecedence));
      value = next->apply(value, right);
    }
    --depth_;
    return value;
  }

  const Operator* take_operator(int least_precedence) {
    for (const Operator& candidate : kOperators) {
      if (candidate.precedence >= least_precedence && take(candidate.sign)) return &candidate;
    }
    return nullptr;
  }

  double operand() {
    if (take("-")) return -operation(kPowerPrecedence);
    if (take("+")) return operation(kPowerPrecedence);
    if (take("!")) return operation(kPowerPrecedence) == 0;
    if (take("(")) {
      const double value = operation(1);
      expect(")");
      return value;
    }
    if (rest_.find_first_of("0123456789.") == 0) return literal();
    const std::string_view name = rest_.substr(
        0,
        rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"));
    if (name.empty()) refuse("a value is missing");
    rest_.remove_prefix(name.size());
    return take("(") ? call(name) : named(name);
  }

  double literal() {
    double value = 0;
    const char* const end = rest_.data() + rest_.size();
    const auto [stop, error] = std::from_chars(rest_.data(), end, value);
    if (error != std::errc{}) refuse("cannot read it from {}", in_quotes(rest_));
    rest_ = {stop, end};
    if (take("deg") || take("°")) return value * kDegree;
    take("rad");
    return value;
  }

  double call(std::string_view name) {
    std::vector<std::string> names;
    for (const Function& function : kFunctions) {
      if (function.name != name) continue;
      Operands arguments{};
      for (std::size_t i = 0; i < function.count; ++i) {
        arguments[i] = operation(1);
        if (!take(i + 1 < function.count ? "," : ")"))
          refuse("{}() takes {} value(s)", name, function.count);
        // Unchecked, a NaN could come out as a number whose value depends on the processor.
        if (name != "if" && !std::isfinite(arguments[i])) refuse("it has no finite value");
      }
      return function.apply(arguments);
    }
    for (const Function& function : kFunctions) names.emplace_back(function.name);
    refuse("there is no function {}{}", in_quotes(name), did_you_mean(name, names));
  }

  double named(std::string_view name) {
    const TomlNode* value = scope_.find(name);
    if (value == nullptr) {
      if (name == "pi") return std::numbers::pi;
      if (name == "true" || name == "false") return name == "true";
      std::vector<std::string> names;
      for (const TomlNode& known : scope_.values) names.push_back(known.key);
      refuse("there is no parameter {}{}", in_quotes(name), did_you_mean(name, names));
    }
    while (take("[")) {
      const double index = operation(1);
      expect("]");
      if (!(index >= 0 && index < static_cast<double>(value->items.size())))
        refuse("{} has no item {:g}", name, index);
      value = &value->items[static_cast<std::size_t>(index)];
    }
    if (value->type != TomlType::kNumber) refuse("{} is not a number", name);
    return value->number;
  }

  std::string_view rest_;
  const Scope& scope_;
  int depth_ = 0;
};

}  // namespace

const TomlNode* Scope::find(std::string_view name) const {
  for (auto value = values.rbegin(); value != values.rend(); ++value) {
    if (value->key == name) return &*value;
  }
  return nullptr;
}

void Scope::spend(std::size_t steps) const {
  *steps_left -= static_cast<std::int64_t>(steps);
  if (*steps_left < 0) refuse("the level's repeats and groups multiply past the limit");
}

double evaluate(std::string_view expression, const Scope& scope) {
  scope.spend(expression.size());
  return ExpressionReader(expression, scope).whole();
}

std::string fill_in(std::string_view text, const Scope& scope) {
  std::string result;
  for (std::size_t open = 0; (open = text.find('{')) != std::string_view::npos;) {
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos || result.size() > kMaxFilledText) break;
    const std::string_view inside = trimmed(text.substr(open + 1, close - open - 1));
    const TomlNode* value = scope.find(inside);
    result += text.substr(0, open);
    result += value != nullptr && value->type == TomlType::kText
                  ? value->text
                  : fmt::format("{:.10g}", evaluate(inside, scope) + 0.0);
    text.remove_prefix(close + 1);
  }
  result += text;
  if (result.size() > kMaxFilledText) refuse("over the limit of {} bytes", kMaxFilledText);
  return result;
}

}  // namespace pileup::import
