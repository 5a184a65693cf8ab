#include "round/replicated_state.h"

#include <fmt/core.h>

#include <algorithm>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

constexpr std::size_t kMaxLastingTexts = 16;

void check_size(const char* what, std::string_view bytes, std::size_t limit) {
  if (bytes.size() <= limit) return;
  throw InputError(fmt::format("{} has {} bytes, and the limit is {}", what, bytes.size(), limit));
}

void check_label(const char* what, std::string_view label) {
  check_size(what, label, kMaxLabelBytes);
  if (!is_plain_text(label)) throw InputError(fmt::format("{} is not plain text", what));
}

std::uint32_t prop_order(const AddedProp& prop) { return prop.id.index; }

std::uint64_t body_order(BodyId body) {
  return body.car ? body.car.index : (std::uint64_t{1} << 32) + body.prop.index;
}

}  // namespace

void check_message(const GameMessage& message) {
  check_label("a message's name", message.name);
  check_size("a message", message.data, kMaxGameMessageBytes);
}

PropId ReplicatedState::add_prop(AddedProp prop) {
  const PropId id = prop.id = world_.props().add(prop.prop.def);
  props_.insert(std::ranges::lower_bound(props_, id.index, {}, prop_order), std::move(prop));
  events_.props_added.push_back(id);
  return id;
}

const AddedProp* ReplicatedState::find_prop(PropId prop) const {
  const auto place = std::ranges::lower_bound(props_, prop.index, {}, prop_order);
  return place != props_.end() && place->id == prop ? &*place : nullptr;
}

void ReplicatedState::remove_prop(PropId prop) {
  const AddedProp* added = find_prop(prop);
  if (!added) throw InputError("only a prop that was added in this round can be removed");
  props_.erase(props_.begin() + (added - props_.data()));
  drop_fields(prop);
  world_.props().remove(prop);
  events_.props_removed.push_back(prop);
}

std::pair<ReplicatedState::FieldIterator, ReplicatedState::FieldIterator>
ReplicatedState::fields_of(BodyId body) {
  const auto order = [](const FieldChange& change) { return body_order(change.body); };
  return {std::ranges::lower_bound(fields_, body_order(body), {}, order),
          std::ranges::upper_bound(fields_, body_order(body), {}, order)};
}

void ReplicatedState::set_field(const FieldChange& change) {
  const Field& field = change.field;
  const BodyId body = change.body;
  check_label("a field's name", field.name);
  check_size("a field", field.value, kMaxFieldBytes);
  if (!(body.car ? world_.cars().contains(body.car) : world_.props().contains(body.prop))) {
    throw InputError(fmt::format("the body for field \"{}\" is not in the world", field.name));
  }
  const auto [first, last] = fields_of(body);
  const auto old = std::find_if(first, last, [&](const FieldChange& f) {
    return f.field.name == field.name && f.team == change.team;
  });
  if (old == last) {
    if (field.value.empty()) return;
    if (static_cast<std::size_t>(last - first) >= kMaxFieldsPerBody) {
      throw InputError(fmt::format("a body holds {} fields at most", kMaxFieldsPerBody));
    }
    fields_.insert(old, change);
  } else if (field.value.empty()) {
    fields_.erase(old);
  } else if (old->field != field) {
    old->field = field;
  } else {
    return;
  }
  events_.fields.push_back(change);
}

void ReplicatedState::note_specs() {
  const std::span<const CarSpec> specs = world_.cars().specs();
  for (std::uint32_t i = 0; i < specs.size(); ++i) {
    if (i < specs_.size() && specs_[i] == specs[i]) continue;
    (i < specs_.size() ? specs_[i] : specs_.emplace_back()) = specs[i];
    events_.specs.push_back(i);
  }
}

void ReplicatedState::drop_fields(BodyId body) {
  const auto [first, last] = fields_of(body);
  fields_.erase(first, last);
}

void ReplicatedState::show(ScreenText text, PlayerId to) {
  check_label("a text's slot", text.slot);
  text.text = plain_text(text.text, kMaxChatBytes);
  text.seconds = text.seconds > 0 ? std::min(text.seconds, 3600.0F) : 0;
  if (to == kEveryone) {
    if (std::ranges::find(texts_, text) != texts_.end()) return;
    std::erase_if(texts_, [&](const ScreenText& old) { return old.slot == text.slot; });
    if (text.seconds == 0 && !text.text.empty()) {
      if (texts_.size() >= kMaxLastingTexts) {
        throw InputError(fmt::format("{} texts at most can stay on screen", kMaxLastingTexts));
      }
      texts_.push_back(text);
    }
  }
  events_.texts.push_back({to, std::move(text)});
}

}  // namespace pileup::game
