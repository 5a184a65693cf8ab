// A parsed TOML file, in types that spare the other files the parser's header.
#pragma once

#include <string>
#include <vector>

namespace pileup::import {

enum class TomlType { kNumber, kFlag, kText, kList, kTable, kDate };

struct TomlNode {
  TomlType type = TomlType::kNumber;
  std::string key;  ///< Its name in the table that holds it.
  int line = 0;
  double number = 0;  ///< 0 or 1 for a flag.
  std::string text;
  std::vector<TomlNode> items;  ///< Of a list or a table, in the order written.
};

/// Takes the bytes of a file. Throws InputError with the file and line.
TomlNode parse_document(std::string bytes, const std::string& file);

}  // namespace pileup::import
