#include "sources.h"

#include <algorithm>

#include "built_in_files.h"
#include "pileup/base/files.h"
#include "pileup/base/text.h"
#include "refuse.h"
#include "text_file.h"

namespace pileup::import {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxReads = 10'000;
constexpr std::uint64_t kMaxBytesRead = std::uint64_t{4} << 30;

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : fs::path(".");
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// With links followed, so that none leads out.
bool lies_under(const fs::path& file, const fs::path& folder) {
  std::error_code file_error, folder_error;
  const fs::path inner = fs::weakly_canonical(folder_of(file) / file.filename(), file_error);
  const fs::path outer = fs::canonical(folder, folder_error);
  return !file_error && !folder_error &&
         std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

/// The names of the files beside `path` that have its extension.
std::vector<std::string> names_beside(const fs::path& path) {
  constexpr std::size_t kMostListed = 2000;
  std::vector<std::string> names;
  std::error_code error;
  fs::directory_iterator entry(folder_of(path), error);
  for (std::size_t seen = 0; !error && entry != fs::directory_iterator() && seen < kMostListed;
       entry.increment(error), ++seen) {
    if (extension_of(entry->path()) == extension_of(path))
      names.push_back(entry->path().filename().string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

/// Exporters leave their own machine's folders in names, and Windows ignores case.
fs::path locate(const fs::path& mesh, const fs::path& wanted) {
  const fs::path beside = mesh.parent_path() / wanted.filename();
  if (wanted.is_absolute() && is_present(beside) && !lies_under(wanted, folder_of(mesh)))
    return beside;
  if (is_present(wanted)) return wanted;
  if (is_present(beside)) return beside;
  if (!lies_under(wanted, folder_of(mesh))) return wanted;
  for (const std::string& name : names_beside(wanted)) {
    if (lower_case(name) == lower_case(wanted.filename().string()))
      return wanted.parent_path() / name;
  }
  return wanted;
}

}  // namespace

std::string extension_of(const fs::path& path) { return lower_case(path.extension().string()); }

std::vector<std::string> built_in_names(std::string_view folder) {
  std::vector<std::string> names;
  for (const BuiltInFile& file : built_in_files()) {
    const fs::path path = file.name;
    if (path.parent_path() == folder && path.extension() == ".toml")
      names.push_back(path.stem().string());
  }
  return names;
}

Sources::Sources(const LoadOptions& options, fs::path level,
                 std::optional<std::string_view> content)
    : options_(options), level_(std::move(level)), content_(content) {}

fs::path Sources::named(const fs::path& from, std::string name) {
  std::replace(name.begin(), name.end(), '\\', '/');
  return from.parent_path() / name;
}

fs::path Sources::companion(const fs::path& mesh, const std::string& name,
                            std::initializer_list<std::string_view> extensions) const {
  if (content_) refuse("{} is a file, and a level in memory has none", in_quotes(name));
  const fs::path path = locate(mesh, named(mesh, name));
  const auto is_beside = [&](const fs::path& file) { return lies_under(path, folder_of(file)); };
  if (!is_beside(mesh) && !is_beside(level_) && std::ranges::none_of(bases_, is_beside))
    refuse("{} is outside the folders of the mesh and the level; move it in", in_quotes(name));

  std::error_code ignored;
  const std::string extension = extension_of(fs::weakly_canonical(path, ignored));
  if (std::find(extensions.begin(), extensions.end(), extension) == extensions.end() ||
      name.find('\0') != std::string::npos) {
    std::string listed;
    for (const std::string_view allowed : extensions) listed += fmt::format(" {}", allowed);
    refuse("{} must end in one of:{}", in_quotes(name), listed);
  }
  return path;
}

std::optional<std::string_view> Sources::held(const fs::path& path) const {
  if (content_ && path == level_) return content_;
  if (path.empty() || *path.begin() != kBuiltInFolder) return std::nullopt;
  for (const BuiltInFile& file : built_in_files()) {
    if (fs::path(kBuiltInFolder) / file.name == path.lexically_normal()) return file.content;
  }
  return std::nullopt;
}

void Sources::expect(const fs::path& path) {
  if (held(path)) return;
  if (content_) refuse("{}: no such file", path.string());
  if (std::find(files_.begin(), files_.end(), path) == files_.end()) {
    files_.push_back(path);
    if (options_.on_file) options_.on_file(path);
  }
  std::error_code ignored;
  if (fs::status(path, ignored).type() == fs::file_type::not_found) {
    refuse("{}: no such file{}", path.string(),
           did_you_mean(path.filename().string(), names_beside(path)));
  }
}

std::string Sources::read(const fs::path& path, std::size_t max_bytes) {
  if (++reads_ > kMaxReads) refuse("{}: over the limit of {} files", level_.string(), kMaxReads);
  expect(path);
  const std::optional<std::string_view> content = held(path);
  if (content && content->size() > max_bytes)
    refuse("{}: over the limit of {} bytes", path.string(), max_bytes);
  std::string bytes = content ? std::string(*content) : read_file(path, max_bytes);
  bytes_read_ += bytes.size();
  if (bytes_read_ > kMaxBytesRead)
    refuse("{}: its files pass the limit of {} GiB", level_.string(), kMaxBytesRead >> 30);
  return bytes;
}

std::string Sources::read_text(const fs::path& path, std::size_t max_bytes) {
  return decode_text(read(path, max_bytes), path.string());
}

}  // namespace pileup::import
