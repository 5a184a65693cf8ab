#include "api_arguments.h"

#include <fmt/format.h>

#include <charconv>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::admin {

std::string text_argument(const Json& arguments, const char* name, std::size_t max_bytes) {
  const Json& value = arguments.contains(name) ? arguments[name] : Json("");
  if (value.is_number_integer()) return dump(value);
  if (!value.is_string() || !is_plain_text(value.get_ref<const std::string&>())) {
    throw InputError(fmt::format("{}: expected one line of at most {} bytes", name, max_bytes));
  }
  if (const std::size_t size = value.get_ref<const std::string&>().size(); size > max_bytes) {
    throw InputError(fmt::format("{}: expected one line of at most {} bytes, and this has {}", name,
                                 max_bytes, size));
  }
  return value;
}

std::string needed_argument(const Json& arguments, const char* name, std::size_t max_bytes) {
  std::string text = text_argument(arguments, name, max_bytes);
  if (text.empty()) throw InputError(fmt::format("{}: this is needed", name));
  return text;
}

std::int64_t whole_argument(const Json& arguments, const char* name, std::int64_t usual,
                            std::int64_t most) {
  if (!arguments.contains(name)) return usual;
  const std::string text =
      arguments[name].is_string() ? arguments[name].get<std::string>() : dump(arguments[name]);
  std::int64_t number = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number < 0 || number > most) {
    throw InputError(fmt::format("{}: expected a whole number from 0 to {}", name, most));
  }
  return number;
}

bool flag_argument(const Json& arguments, const char* name) {
  if (!arguments.contains(name)) return false;
  if (!arguments[name].is_boolean())
    throw InputError(fmt::format("{}: expected true or false", name));
  return arguments[name];
}

}  // namespace pileup::admin
