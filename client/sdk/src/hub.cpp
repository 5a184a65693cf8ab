#include "hub_parts.h"

namespace pileup {

Hub::Hub() : Hub(std::make_unique<Parts>()) {}

Hub::Hub(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Hub::~Hub() = default;

double Hub::now() const { return parts_->now(); }

std::vector<transport::Address> Hub::Parts::resolve(const std::string& address) {
  constexpr double kLookupLifeS = 30;
  std::erase_if(lookups_,
                [&](const auto& kept) { return now() > kept.second.time + kLookupLifeS; });
  auto found = lookups_.find(address);
  if (found == lookups_.end()) {
    found = lookups_.emplace(address, Lookup{now(), look_up(address)}).first;
  }
  return found->second.addresses;
}

}  // namespace pileup
