#include "ui/chat.h"

#include <SDL_clipboard.h>
#include <SDL_events.h>

#include "pileup/base/text.h"
#include "ui/minimap.h"
#include "ui/theme.h"

namespace pileup::viewer::ui {
namespace {

constexpr std::size_t kMostChatLines = 12;
constexpr float kChatSeconds = 10, kChatWidth = 430, kNarrowChatWidth = 236, kChatCeiling = 200;

}  // namespace

void ChatBox::add(ChatLine line) {
  lines_.push_front({std::move(line)});
  if (lines_.size() > kMostChatLines) lines_.pop_back();
}

void ChatBox::open() {
  typing_ = true;
  key_pressed_ = false;
  draft_.clear();
}

std::optional<std::string> ChatBox::handle(const SDL_Event& event) {
  if (event.type == SDL_KEYUP) key_pressed_ = true;
  if (event.type == SDL_TEXTINPUT && key_pressed_) type(event.text.text);
  if (event.type != SDL_KEYDOWN || (event.key.repeat && !key_pressed_)) return std::nullopt;
  key_pressed_ = true;
  const SDL_Keycode key = event.key.keysym.sym;
  if (key == SDLK_BACKSPACE && !draft_.empty()) {
    draft_ = plain_text(draft_, draft_.size() - 1);
  } else if (key == SDLK_v && (event.key.keysym.mod & KMOD_CTRL)) {
    char* pasted = SDL_GetClipboardText();
    type(pasted);
    SDL_free(pasted);
  } else if (key == SDLK_ESCAPE || key == SDLK_RETURN || key == SDLK_KP_ENTER) {
    typing_ = false;
    if (key != SDLK_ESCAPE && !draft_.empty()) return draft_;
  }
  return std::nullopt;
}

void ChatBox::type(std::string_view text) {
  draft_ = plain_text(draft_.append(text), kMaxChatBytes);
}

void ChatBox::draw(const Scene& scene, float seconds, bool beside_scoreboard) {
  const float width = beside_scoreboard ? kNarrowChatWidth : kChatWidth;
  float bottom = screen_size().y - kMargin - Minimap::kSize - 10;
  const auto draw_line = [&](std::string_view name, ImU32 name_colour, std::string_view text,
                             ImU32 colour, float opacity) {
    const Pen name_pen{Typeface::kBold, 15, faded(name_colour, opacity)};
    const float indent = name.empty() ? 0 : std::min(measure(name, name_pen).x + 8, width - 90);
    const Pen pen{Typeface::kText, 15, faded(colour, opacity), 0, width - indent};
    const ImVec2 size = measure(text, pen) + ImVec2{indent + 18, 8};
    bottom -= size.y + 3;
    draw_panel({kMargin, bottom}, size, faded(kPanel, opacity));
    write({kMargin + 9, bottom + 4}, name, name_pen);
    write({kMargin + 9 + indent, bottom + 4}, text, pen);
  };
  if (typing_) draw_line("Say", kAccent, draft_ + "_", kWhite, 1);
  for (auto& [line, age] : lines_) {
    age += seconds;
    const float opacity = typing_ ? 1 : kChatSeconds - age;
    if (opacity <= 0 || bottom < kChatCeiling + 30) continue;
    const PlayerInfo* speaker = scene.player(line.from);
    const auto paler = [](int channel) {
      return static_cast<std::uint8_t>(110 + channel * 145 / 255);
    };
    const Colour tint = speaker ? speaker->colour : Colour{};
    const std::string name = line.from == 0 ? "" : line.name;
    draw_line(line.team != 0 ? "[team] " + name : name,
              to_imgui({paler(tint.r), paler(tint.g), paler(tint.b)}), line.text,
              line.from == 0 ? IM_COL32(255, 214, 150, 255) : kWhite, opacity);
  }
}

}  // namespace pileup::viewer::ui
