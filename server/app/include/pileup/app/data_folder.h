#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "pileup/app/settings.h"

namespace pileup::app {

/// The files that a server keeps, and the settings that stand in for them.
class DataFolder {
 public:
  /// Touches nothing.
  explicit DataFolder(const DaemonSettings& settings) : path_(settings.data) {}
  ~DataFolder();
  DataFolder(const DataFolder&) = delete;
  DataFolder& operator=(const DataFolder&) = delete;

  /// Makes the folder. If the default one cannot be written, a temporary one takes its place.
  void create(const DaemonSettings& settings);
  bool is_temporary() const { return temporary_; }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path database() const { return path_ / "pileup.db"; }
  std::filesystem::path replays() const { return path_ / "replays"; }
  std::filesystem::path levels() const { return path_ / "levels"; }

  /// The setting, or else the folder's file, which is made if it is missing.
  transport::KeyPair server_key(const DaemonSettings& settings) const;
  std::string admin_token(const DaemonSettings& settings) const;
  /// Throws InputError instead of making one.
  std::string existing_admin_token(const DaemonSettings& settings) const;

  /// Leaves word for `pileup-server admin` until this is destroyed.
  void note_admin_address(const transport::Address& address);
  std::optional<transport::Address> noted_admin_address() const;

 private:
  std::filesystem::path path_;
  bool temporary_ = false;
  std::optional<transport::Address> noted_;
};

}  // namespace pileup::app
