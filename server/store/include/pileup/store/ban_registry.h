#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "pileup/store/store.h"

namespace pileup::store {

/// The bans in force: those of the database and those of a file. Only current() is for the tick.
class BanRegistry {
 public:
  explicit BanRegistry(Store& store);

  std::shared_ptr<const BanList> current() const;

  /// If the ban cannot be stored, this throws, but the ban holds until the server stops.
  void add(const Ban& ban);
  /// Throws InputError if there is no such ban, or it is the file's.
  void remove(std::string_view target);
  void set_file_bans(std::vector<Ban> bans);
  /// Takes in what other servers wrote to the database. True if the bans have changed, in any way,
  /// since it last was.
  bool catch_up();

 private:
  void publish();

  Store& store_;
  std::mutex writing_;
  std::vector<Ban> stored_;
  std::vector<Ban> unstored_;
  std::vector<Ban> from_file_;
  bool behind_ = false;  ///< The database has changes that could not yet be read.
  bool changed_ = false;
  mutable std::mutex swapping_;  ///< Never held over a call to the disk.
  std::shared_ptr<const BanList> current_;
};

}  // namespace pileup::store
