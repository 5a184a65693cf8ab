#include "round/prompts.h"

#include <fmt/core.h>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::game {

void Prompts::add_command(std::string_view usage, Role role, CommandCallback callback) {
  usage = trimmed(usage, " /");
  std::string name = lower_case(usage.substr(0, usage.find(' ')));
  if (name.empty() || usage.size() > kMaxCaptionBytes || !is_plain_text(usage) || !callback) {
    throw InputError(
        fmt::format("a command needs a callback, and a usage of 1 to {} bytes", kMaxCaptionBytes));
  }
  std::erase_if(commands_, [&](const ModeCommand& old) { return old.name == name; });
  if (commands_.size() == kMaxModeCommands)
    throw InputError(fmt::format("{} commands at most can be added", kMaxModeCommands));
  commands_.push_back(
      {std::move(name), std::string(usage), std::min(role, Role::kAdmin), std::move(callback)});
}

void Prompts::ask(PlayerId player, std::string_view question,
                  const std::vector<std::string>& options, AnswerCallback callback) {
  if (options.empty()) return withdraw_choice(player);
  Choice choice{++last_choice_, plain_text(question, kMaxChatBytes)};
  for (const std::string& option : options)
    choice.options.push_back(plain_text(option, kMaxCaptionBytes));
  validate(choice);
  events_.choices.push_back({player, choice});
  choices_[player] = {std::move(choice), std::move(callback)};
}

void Prompts::answer(Match& match, PlayerId player, std::uint32_t id, std::uint32_t option) {
  const Choice* open = choice(player);
  if (!open || open->id != id || option >= open->options.size()) return;
  const AnswerCallback callback = std::move(choices_[player].callback);
  withdraw_choice(player);
  if (callback) callback(match, player, option);
}

void Prompts::withdraw_choice(PlayerId player) {
  if (choices_.erase(player) != 0) events_.choices.push_back({player, {++last_choice_}});
}

const Choice* Prompts::choice(PlayerId player) const {
  const auto found = choices_.find(player);
  return found == choices_.end() ? nullptr : &found->second.choice;
}

}  // namespace pileup::game
