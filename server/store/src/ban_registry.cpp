#include "pileup/store/ban_registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pileup/physics/error.h"

namespace pileup::store {

BanRegistry::BanRegistry(Store& store) : store_(store), stored_(store.bans(unix_now())) {
  publish();
}

std::shared_ptr<const BanList> BanRegistry::current() const {
  const std::lock_guard lock(swapping_);
  return current_;
}

void BanRegistry::add(const Ban& ban) {
  const std::lock_guard lock(writing_);
  std::erase_if(unstored_, [&](const Ban& old) { return old.target == ban.target; });
  try {
    store_.add_ban(ban);
    stored_ = store_.bans(unix_now());
  } catch (const std::runtime_error& error) {
    unstored_.push_back(ban);
    publish();
    throw std::runtime_error(
        fmt::format("the ban is not stored, and holds only until a restart: {}", error.what()));
  }
  publish();
}

void BanRegistry::remove(std::string_view target) {
  const std::lock_guard lock(writing_);
  const auto same = [&](const Ban& ban) { return ban.target == target; };
  if (std::ranges::any_of(from_file_, same)) {
    throw InputError(fmt::format("{} is in the bans file; remove it there", target));
  }
  const bool was_stored = store_.remove_ban(target);
  if (std::erase_if(unstored_, same) == 0 && !was_stored) {
    throw InputError(fmt::format("there is no ban of {}", target));
  }
  std::erase_if(stored_, same);
  publish();
}

void BanRegistry::set_file_bans(std::vector<Ban> bans) {
  const std::lock_guard lock(writing_);
  from_file_ = std::move(bans);
  for (Ban& ban : from_file_) ban.from_file = true;
  publish();
}

bool BanRegistry::catch_up() {
  const std::lock_guard lock(writing_);
  behind_ = store_.changed_elsewhere() || behind_;
  if (behind_) {
    stored_ = store_.bans(unix_now());
    behind_ = false;
    publish();
  }
  return std::exchange(changed_, false);
}

void BanRegistry::publish() {
  changed_ = true;
  std::vector<Ban> all = stored_;
  all.insert(all.end(), unstored_.begin(), unstored_.end());
  all.insert(all.end(), from_file_.begin(), from_file_.end());
  auto list = std::make_shared<const BanList>(std::move(all));
  const std::lock_guard lock(swapping_);
  current_.swap(list);
}

}  // namespace pileup::store
