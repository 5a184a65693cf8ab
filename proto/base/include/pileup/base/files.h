#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace pileup {

/// Throws InputError, naming the file, if it is missing, not a regular file or over `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

enum class FileAccess { kShared, kOwnerOnly };

/// Replaces the file whole or not at all, and creates missing folders. Throws std::runtime_error.
void write_file(const std::filesystem::path& path, std::string_view content,
                FileAccess access = FileAccess::kShared);

/// Makes a new name for `path` outlast a power cut, where the file system can.
void sync_folder_of(const std::filesystem::path& path);

}  // namespace pileup
